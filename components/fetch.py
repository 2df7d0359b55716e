from typing import NamedTuple

from masktween.components import component


@component
def fetch(
    data: list[str],
    cityscapes: str,
    workdir: str,
    fresh: bool,
) -> NamedTuple("Outputs", data=list[str], cityscapes=str, code=str):  # type: ignore[valid-type]
    """Resolve the data and code to hashes: as parameters, since artifacts would spoil the cache."""
    from collections import namedtuple
    from pathlib import Path

    from masktween.components.progress import announced

    with announced("fetch"):
        from masktween.steps import fetch as step

        inputs = step.fetch(data, cityscapes, Path(workdir), fresh)
    stills = inputs.cityscapes.model_dump_json() if inputs.cityscapes else ""
    outputs = namedtuple("outputs", ["data", "cityscapes", "code"])
    return outputs([source.model_dump_json() for source in inputs.data], stills, inputs.code)
