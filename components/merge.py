from kfp.dsl import Dataset, Input, Metrics, Output

from masktween.components import component


@component
def merge_cityscapes(
    index: Input[Dataset], cityscapes: str, merged: Output[Dataset], counts: Output[Metrics]
) -> None:
    """Add Cityscapes' instances to train, where Cityscapes was given."""
    from pathlib import Path

    from masktween.components.progress import announced, show_metrics

    with announced("merge"):
        from masktween.datasets.source import Source
        from masktween.steps import merge as step

        stills = Source.model_validate_json(cityscapes) if cityscapes else None
        show_metrics(counts, {"instances": step.merge(Path(index.path), stills, Path(merged.path))})
