"""The default model: a backbone over the whole object, then a Transformer along its edge."""
