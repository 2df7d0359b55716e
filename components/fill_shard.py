from kfp.dsl import Artifact, Input, Output

from masktween.components import component


@component
def fill_shard(plan: Input[Artifact], shard: int, workdir: str, report: Output[Artifact]) -> None:
    """Fill those of a shard's clips that are not up to date."""
    from pathlib import Path

    from masktween.components.progress import announced

    with announced(f"shard {shard:.0f}"):
        from masktween.steps.batch import shard as step

        step.fill_shard(Path(plan.path), int(shard), Path(workdir), Path(report.path))
