"""The default model's samples, from footage and generated, and its two stages."""
