"""The thesis's two stages of training (section 3.3)."""
