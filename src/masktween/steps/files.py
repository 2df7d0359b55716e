"""Names by which steps, and the pipeline round them, hand things over."""

HISTORY = "history"  # in a model folder: a CSV for each stage
SCORES, METRICS = "scores.parquet", "metrics.json"  # in an evaluation
GPUS = "MASKTWEEN_GPUS"  # in the environment: how many a training step was given
CURVES = "curves.parquet"  # in a study's results, beside SCORES
