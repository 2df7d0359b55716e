from kfp.dsl import HTML, Artifact, Dataset, Input, Markdown, Output

from masktween.components import component


@component
def record_study(
    settings: str,
    workdir: str,
    index: Input[Dataset],
    results: Input[Artifact],
    report: Output[HTML],
    summary: Output[Markdown],
) -> None:
    """Write the study's tables and figures, and record it in MLflow."""
    import json
    from pathlib import Path

    from masktween.components.progress import announced, show_run

    with announced("record"):
        from masktween.recipes import resolve
        from masktween.steps import record_study as step

        report.uri += ".html"
        recipes = [resolve(one) for one in json.loads(settings)]
        paths = Path(index.path), Path(results.path), Path(report.path), Path(workdir)
        show_run(summary, "The study is done.", step.record_study(recipes, *paths))
