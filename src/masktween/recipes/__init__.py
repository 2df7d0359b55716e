"""What each model trains on, in which stages, and what it must beat."""

import json
from importlib.resources import files
from typing import Any

from pydantic import ValidationError

from masktween.errors import InputError
from masktween.recipes.recipe import Recipe
from masktween.recipes.thesis import ThesisRecipe
from masktween.recipes.tween import TweenRecipe
from masktween.settings import Overrides, explained, merged, parse_yaml

DEFAULT = "tween"
_FAMILIES: dict[str, type[Recipe[Any]]] = {"thesis": ThesisRecipe, "tween": TweenRecipe}


def catalog() -> dict[str, dict[str, Any]]:
    text = files(__name__).joinpath("catalog.yaml").read_text(encoding="utf-8")
    return dict(parse_yaml(text, "catalog.yaml"))


def resolve(overrides: Overrides) -> Recipe[Any]:
    """The recipe that `overrides` names, with its settings changed by the rest of them."""
    entries, name = catalog(), overrides.get("recipe", DEFAULT)
    if not isinstance(name, str) or name not in entries:
        raise InputError(f"unknown recipe {name!r}; choose from {', '.join(entries)}")
    family = _FAMILIES[entries[name]["family"]]
    values = merged(entries[name].get("settings", {}), {**overrides, "recipe": name})
    try:
        return family(family.settings_type.model_validate(values))
    except ValidationError as error:
        raise InputError(f"{explained(error)} (see `masktween recipes {name}`)") from error


def from_json(text: str) -> Recipe[Any]:
    return resolve(json.loads(text))
