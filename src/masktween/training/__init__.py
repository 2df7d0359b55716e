"""One training loop for every model, and each model's samples."""
