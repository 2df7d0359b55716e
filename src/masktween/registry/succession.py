"""Who is champion. MLflow cannot compare and swap an alias, so those who move one take turns."""

import random
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager

from mlflow.entities.model_registry import ModelVersion

from masktween.errors import InputError
from masktween.models.folder import check_loads
from masktween.registry.client import CHAMPION, WEIGHTS_HASH, Registry, version_uri

ROLLED_BACK = "rolled-back"
_CROWNED, _LOCK = "promoted.at", "lock."
_LEASE = 120  # seconds after which a lock is taken for that of a process that died


@contextmanager
def exclusive(registry: Registry, name: str) -> Iterator[None]:
    """Each sets a tag and only then looks for others', so two cannot both find themselves alone."""
    client, own = registry.client, _LOCK + uuid.uuid4().hex
    try:
        while True:
            client.set_registered_model_tag(name, own, str(time.time()))
            tags = client.get_registered_model(name).tags
            others = (float(at) for key, at in tags.items() if key.startswith(_LOCK) and key != own)
            if all(time.time() - at > _LEASE for at in others):
                break
            client.delete_registered_model_tag(name, own)
            time.sleep(random.uniform(0.05, 1))
        yield
    finally:
        client.delete_registered_model_tag(name, own)


def crown(registry: Registry, version: ModelVersion) -> None:
    registry.tag(version, {_CROWNED: str(round(1000 * time.time()))})
    registry.client.set_registered_model_alias(version.name, CHAMPION, version.version)


def rolled_back(registry: Registry, name: str, weights: str) -> list[str]:
    """The reason why these weights may not be promoted, if there is one."""
    banned = (v for v in registry.versions(name, ROLLED_BACK) if v.tags[WEIGHTS_HASH] == weights)
    return [f"its weights were rolled back, as version {version.version}" for version in banned]


def roll_back(registry: Registry, name: str) -> tuple[ModelVersion, ModelVersion]:
    """Return the champion that was, and the one that is. If interrupted, it can be repeated."""
    current = registry.version(f"models:/{name}@{CHAMPION}")
    earlier = [one for one in registry.versions(name, "promoted") if _rank(one) < _rank(current)]
    if not earlier:
        raise InputError(f"{name} had no champion before version {current.version}")
    previous = max(earlier, key=_rank)
    with registry.model_folder(version_uri(previous)) as folder:
        check_loads(folder)  # the alias must never name a model that does not load
    weights = registry.weights(current)
    with exclusive(registry, name):
        if registry.version(f"models:/{name}@{CHAMPION}").version != current.version:
            raise InputError(f"the champion of {name} has just changed; look again first")
        registry.tag(current, {WEIGHTS_HASH: weights, "verdict": ROLLED_BACK})
        registry.client.set_registered_model_alias(name, CHAMPION, previous.version)
    return current, previous


def _rank(version: ModelVersion) -> int:
    return int(version.tags.get(_CROWNED, version.creation_timestamp))
