from kfp.dsl import Artifact, Output

from masktween.components import component


@component
def plan_batch(batch: str, shards: int, workdir: str, plan: Output[Artifact]) -> list[int]:
    """List the clips, deal them out to shards, and fix the model's version."""
    from pathlib import Path

    from masktween.components.progress import announced

    with announced("plan"):
        from masktween.steps.batch import plan as step
        from masktween.steps.batch.records import Batch

        return step.plan(Batch.model_validate_json(batch), shards, Path(workdir), Path(plan.path))
