from kfp.dsl import Artifact, Dataset, Input, Metrics, Model, Output

from masktween.components import component


@component
def gate(
    settings: str,
    code: str,
    workdir: str,
    index: Input[Dataset],
    model: Input[Model],
    evaluation: Input[Artifact],
    verdict: Output[Artifact],
    margins: Output[Metrics],
) -> None:
    """Compare the candidate with the baselines and the champion. A refusal is not a failure."""
    from pathlib import Path

    from masktween.components.progress import announced, show_metrics

    with announced("gate"):
        from masktween.recipes import from_json
        from masktween.steps import gate as step

        found = step.gate(
            from_json(settings),
            Path(index.path),
            Path(model.path),
            Path(evaluation.path),
            code,
            Path(workdir),
            Path(verdict.path),
        )
        show_metrics(margins, found.metrics())
