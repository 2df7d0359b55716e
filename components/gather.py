from kfp.dsl import Artifact, Input, Model, Output

from masktween.components import component


@component
def gather(
    recipe: str,
    seed: int,
    model: Input[Model],
    evaluation: Input[Artifact],
    results: Output[Artifact],
    earlier: Input[Artifact] = None,
) -> None:
    """Add one trial's scores and loss curves to those of a study."""
    from pathlib import Path

    from masktween.steps import gather as step

    before = Path(earlier.path) if earlier else None
    step.gather(recipe, seed, Path(model.path), Path(evaluation.path), before, Path(results.path))
