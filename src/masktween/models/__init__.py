"""The models that fill, and what they share."""
