from kfp.dsl import Artifact, Input, Metrics, Output

from masktween.components import component


@component
def sum_up(
    plan: Input[Artifact],
    shards: Input[list[Artifact]],
    report: Output[Artifact],
    clips: Output[Metrics],
) -> None:
    """Join the shards' reports."""
    from pathlib import Path

    from masktween.components.progress import announced, show_metrics

    with announced("sum up"):
        from masktween.steps.batch import sum_up as step

        parts = [Path(shard.path) for shard in shards]
        show_metrics(clips, step.sum_up(Path(plan.path), parts, Path(report.path)))
