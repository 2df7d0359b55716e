from kfp.dsl import PipelineTaskFinalStatus

from masktween.components import component


@component
def notify_of_failure(pipeline: str, run: str, status: PipelineTaskFinalStatus) -> None:
    """Tell the webhook of a run that broke. The last step of one that ends well has told it."""
    from masktween.components.progress import announced
    from masktween.steps.notify import notify

    if status.state.startswith(("FAIL", "CANCEL")):  # backends have several words for success
        with announced("notify"):
            notify("failed", f"{pipeline} ended as {status.state}", run=run)
