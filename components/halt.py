from kfp.dsl import HTML, Input

from masktween.components import component


@component
def halt_if_invalid(problems: str, report: Input[HTML]) -> None:
    """Stop the run where validation found fault."""
    from masktween.components.progress import announced
    from masktween.steps import halt as step

    if problems:
        with announced("validate"):
            step.halt_if_invalid(problems, report.uri)
