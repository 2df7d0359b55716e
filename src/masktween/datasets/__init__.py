"""Whole data sets: their layout on disk, their splits, and the index that the steps share."""
