"""An HTTP server for a registered model, which follows its alias."""
