from kfp.dsl import Dataset, Metrics, Output

from masktween.components import component


@component
def preprocess(data: str, code: str, index: Output[Dataset], counts: Output[Metrics]) -> None:
    """Read the labels into an index. `code` keys the cache, of this step and so of all after it."""
    from pathlib import Path

    from masktween.components.progress import announced, show_metrics

    with announced("preprocess"):
        from masktween.datasets.source import Source
        from masktween.steps import preprocess as step

        show_metrics(counts, step.preprocess(Source.model_validate_json(data), Path(index.path)))
