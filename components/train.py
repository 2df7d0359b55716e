from kfp.dsl import Dataset, Input, Metrics, Model, Output

from masktween.components import component


@component
def train(
    stage: str,
    settings: str,
    workdir: str,
    index: Input[Dataset],
    model: Output[Model],
    best_epoch: Output[Metrics],
    earlier: Input[Model] = None,
) -> None:
    """Train one stage of the recipe, on top of the model from the stage before."""
    from pathlib import Path

    from masktween.components.progress import announced, show_metrics

    with announced(stage):
        from masktween.recipes import from_json
        from masktween.steps import train as step

        start = Path(earlier.path) if earlier else None
        folders = Path(index.path), start, Path(model.path), Path(workdir)
        best = step.train(from_json(settings), stage, *folders)
        show_metrics(best_epoch, best)
