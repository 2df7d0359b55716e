"""Names inside the folders that steps hand to one another."""

HISTORY = "history"  # in a model folder: a CSV for each stage
SCORES, METRICS = "scores.parquet", "metrics.json"  # in an evaluation
