from kfp.dsl import HTML, Artifact, Dataset, Input, Metrics, Model, Output

from masktween.components import component


@component
def evaluate(
    settings: str,
    index: Input[Dataset],
    model: Input[Model],
    evaluation: Output[Artifact],
    report: Output[HTML],
    accuracy: Output[Metrics],
) -> None:
    """Score the candidate, its variants and the baselines."""
    from pathlib import Path

    from masktween.components.progress import announced, show_metrics

    with announced("evaluate"):
        from masktween.recipes import from_json
        from masktween.steps import evaluate as step

        report.uri += ".html"
        paths = (Path(artifact.path) for artifact in (index, model, evaluation, report))
        show_metrics(accuracy, step.evaluate(from_json(settings), *paths))
