"""Label files and frames, one module a format."""
