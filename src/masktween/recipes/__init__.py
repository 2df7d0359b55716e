"""What each model trains on, in which stages, and what it must beat."""

import json
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import Any

from pydantic import ValidationError

from masktween.errors import InputError
from masktween.recipes.recipe import Recipe
from masktween.recipes.thesis import ThesisRecipe
from masktween.recipes.tween import TweenRecipe
from masktween.recipes.vistr import VistrRecipe
from masktween.settings import Overrides, explained, flattened, merged, nested, parse_yaml

DEFAULT = "tween"
_MAX_SEEDS = 20
_FAMILIES: dict[str, type[Recipe[Any]]] = {
    "thesis": ThesisRecipe,
    "tween": TweenRecipe,
    "vistr": VistrRecipe,
}


@cache
def catalog() -> dict[str, dict[str, Any]]:
    """The recipes, and then the papers' variants of them."""
    return {
        name: entry
        for file in ("catalog.yaml", "thesis.yaml", "vistr.yaml")
        for name, entry in parse_yaml(
            files(__name__).joinpath(file).read_text("utf-8"), file
        ).items()
    }


def resolve(overrides: Overrides) -> Recipe[Any]:
    """The recipe that `overrides` names, with its settings changed by the rest of them."""
    entries, name = catalog(), overrides.get("recipe", DEFAULT)
    if not isinstance(name, str) or name not in entries:
        raise InputError(f"unknown recipe {name!r}; choose from {', '.join(entries)}")
    entry = entries[name]
    family = _FAMILIES[entries[entry.get("varies", name)]["family"]]
    values = merged(_sized(name, overrides.get("size")), {**overrides, "recipe": name})
    try:
        return family(family.settings_type.model_validate(values))
    except ValidationError as error:
        raise InputError(f"{explained(error)} (see `masktween recipes {name}`)") from error


def chosen(settings: Overrides | None, name: str | None, default: str) -> Recipe[Any]:
    return resolve({"recipe": default, **(settings or {}), **({"recipe": name} if name else {})})


def studied(paper: str, names: Sequence[str], seeds: int, changes: Overrides) -> list[Recipe[Any]]:
    """A paper's variants, or those of them that are named, once for each seed."""
    papers: dict[str, list[str]] = {}
    for name, entry in catalog().items():
        if "varies" in entry:
            papers.setdefault(catalog()[entry["varies"]]["family"], []).append(name)
    if paper not in papers:
        raise InputError(f"unknown paper {paper!r}; choose from {', '.join(papers)}")
    if unknown := [name for name in names if name not in papers[paper]]:
        raise InputError(
            f"{unknown[0]!r} is not of that study, which has {' '.join(papers[paper])}"
        )
    if not 0 < seeds <= _MAX_SEEDS:
        raise InputError(f"seeds is from 1 to {_MAX_SEEDS}")
    recipes = []
    for name in (name for name in papers[paper] if name in names or not names):
        own = catalog()[name].get("settings", {})
        kept = {key: value for key, value in changes.items() if own.get(key, {}) is not None}
        first = resolve(kept | {"recipe": name}).settings.seed
        recipes += [resolve(kept | {"recipe": name, "seed": first + n}) for n in range(seeds)]
    return recipes


def _sized(name: str, size: object) -> Overrides:
    """A variant's settings are written as published; at another size, some keep their ratio."""
    entries = catalog()
    entry, own = entries[name], entries[name].get("settings", {})
    if "varies" not in entry:
        if size:
            raise InputError(f"size: {name} has but one; only the papers' variants have several")
        return dict(own)
    if not size:
        return merged(_sized(entry["varies"], None), own)
    family = entries[entry["varies"]]["family"]
    sizes = [n.partition("-")[2] for n in entries if n.startswith(f"{family}-")]
    if size not in sizes:
        raise InputError(f"size: choose from {', '.join(sizes)}")
    published, small = (resolve({"recipe": n}) for n in (entry["varies"], f"{family}-{size}"))
    before, after = (flattened(recipe.settings.model_dump()) for recipe in (published, small))
    for key, value in flattened(own).items():
        if key in small.proportional:
            scaled = max(value * after[key] / before[key], small.proportional[key])
            own = merged(own, nested(key, round(scaled) if isinstance(after[key], int) else scaled))
    return merged(_sized(f"{family}-{size}", None), own)


def from_json(text: str) -> Recipe[Any]:
    return resolve(json.loads(text))
