"""VisTR: a clip in, and a sequence of classes, boxes and masks out for each slot."""
