"""Training VisTR: on single frames, and then on clips."""
