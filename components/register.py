from kfp.dsl import HTML, Artifact, Dataset, Input, Markdown, Model, Output

from masktween.components import component


@component
def register(
    settings: str,
    code: str,
    workdir: str,
    index: Input[Dataset],
    validation_report: Input[HTML],
    model: Input[Model],
    evaluation: Input[Artifact],
    evaluation_report: Input[HTML],
    verdict: Input[Artifact],
    outcome: Output[Artifact],
    summary: Output[Markdown],
) -> None:
    """Record the run in MLflow, register the model, and promote it if it passed."""
    from pathlib import Path

    from masktween.components.progress import announced, show_run

    with announced("register"):
        from masktween.recipes import from_json
        from masktween.steps import register as step

        given = index, validation_report, model, evaluation, evaluation_report, verdict
        evidence = step.Evidence(*(Path(artifact.path) for artifact in given))
        done = step.register(from_json(settings), evidence, code, Path(workdir), Path(outcome.path))
        outcome.metadata.update(model=done.name, version=done.version, verdict=done.status)
        show_run(summary, done.told(), done.link)
