from kfp.dsl import HTML, Dataset, Input, Output

from masktween.components import component


@component
def validate(index: Input[Dataset], settings: str, report: Output[HTML]) -> str:
    """Check the index with Great Expectations, and return what is wrong with it."""
    from pathlib import Path

    from masktween.components.progress import announced

    with announced("validate"):
        from masktween.recipes import from_json
        from masktween.steps import validate as step

        report.uri += ".html"
        return step.validate(Path(index.path), from_json(settings), Path(report.path))
