"""What a registered version was made from."""

import json
from typing import Any

from masktween.datasets.source import Source
from masktween.errors import InputError
from masktween.registry.client import Registry, version_uri
from masktween.settings import Section


class Lineage(Section):
    model: str  # the URI of this very version
    verdict: str
    run_id: str
    data: dict[str, Source]
    code_version: str
    code_hash: str
    wheel: str  # where the very code lies
    settings: dict[str, Any]
    weights_hash: str
    rebuilt_hash: str | None = None  # of the weights that a rebuild gave


def lineage_of(registry: Registry, uri: str) -> Lineage:
    version = registry.version(uri)
    tags = version.tags
    if "fingerprint" not in tags or not version.run_id:
        raise InputError(f"{uri}: was not registered by masktween's pipeline")
    inputs = registry.client.get_run(version.run_id).inputs
    given = (one.dataset for one in (inputs.dataset_inputs if inputs else ()))
    data = {
        one.name: Source(uri=json.loads(one.source)["uri"], digest=tags[f"data.{one.name}.hash"])
        for one in given
    }
    return Lineage(
        model=version_uri(version),
        verdict=tags["verdict"],
        run_id=version.run_id,
        data=dict(sorted(data.items(), key=lambda item: (len(item[0]), item[0]))),
        code_version=tags["code.version"],
        code_hash=tags["code.hash"],
        wheel=f"{version.source}/wheels/masktween-{tags['code.version']}-py3-none-any.whl",
        settings=json.loads(tags["settings"]),
        weights_hash=registry.weights(version),
    )
