from kfp.dsl import Dataset, Metrics, Output

from masktween.components import component


@component
def preprocess(data: list[str], code: str, index: Output[Dataset], counts: Output[Metrics]) -> None:
    """Read the labels into an index. `code` keys the cache, of this step and so of all after it."""
    from pathlib import Path

    from masktween.components.progress import announced, show_metrics

    with announced("preprocess"):
        from masktween.datasets.source import Source
        from masktween.steps import preprocess as step

        sources = [Source.model_validate_json(source) for source in data]
        show_metrics(counts, step.preprocess(sources, Path(index.path)))
