"""The thesis's refiner: DeepLabv3 guesses a mask, and a Transformer moves its outline."""
