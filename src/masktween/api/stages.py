"""The steps as `dvc.yaml` calls them: settings from `params.yaml`, and files under `outputs/`."""

from pathlib import Path

from masktween.errors import InputError
from masktween.formats.stored import read_stored, write_stored
from masktween.formats.text import read_text
from masktween.recipes import resolve
from masktween.settings import parse_yaml
from masktween.steps.fetch import Inputs, fetch

_OUT = Path("outputs")
_INPUTS, _INDEX, _MERGED = _OUT / "inputs.json", _OUT / "index", _OUT / "merged"
_VALIDATION, _REPORT = _OUT / "validation.html", _OUT / "report.html"
_EVALUATION, _VERDICT, _OUTCOME = _OUT / "evaluation", _OUT / "verdict.json", _OUT / "outcome.json"


def stage(name: str, params: Path = Path("params.yaml")) -> None:
    """Steps are imported as they are needed, since together they take many seconds to load."""
    values = parse_yaml(read_text(params), str(params))
    if not isinstance(values, dict) or not values.get("data"):
        raise InputError(f"{params}: expected settings, with at least `data`")
    data, cityscapes = str(values.pop("data")), values.pop("cityscapes", None)
    workdir = Path(values.pop("workdir", "runs"))
    recipe = resolve({key: value for key, value in values.items() if value != {}})
    if recipe.stages != ("backbone", "transformer"):
        raise InputError(
            f"dvc.yaml has two stages of training, and this recipe has {recipe.stages[0]} alone"
        )
    model = _OUT / recipe.stages[-1]
    if name == "fetch":
        write_stored(_INPUTS, fetch([data], cityscapes, workdir, recipe.settings.fresh))
        return
    inputs = read_stored(_INPUTS, Inputs)
    match name:
        case "preprocess":
            from masktween.steps.preprocess import preprocess

            preprocess(inputs.data, _INDEX)
        case "validate":
            from masktween.steps.halt import halt_if_invalid
            from masktween.steps.validate import validate

            halt_if_invalid(validate(_INDEX, recipe, _VALIDATION), str(_VALIDATION))
        case "merge":
            from masktween.steps.merge import merge

            merge(_INDEX, inputs.cityscapes, _MERGED)
        case _ if name in recipe.stages:
            from masktween.steps.train import train

            place = recipe.stages.index(name)
            earlier = _OUT / recipe.stages[place - 1] if place else None
            train(recipe, name, _MERGED, earlier, _OUT / name, workdir)
        case "evaluate":
            from masktween.steps.evaluate import evaluate

            evaluate(recipe, _MERGED, model, _EVALUATION, _REPORT)
        case "gate":
            from masktween.steps.gate import gate

            gate(recipe, _MERGED, model, _EVALUATION, inputs.code, workdir, _VERDICT)
        case "register":
            from masktween.steps.register import Evidence, register

            evidence = Evidence(_MERGED, _VALIDATION, model, _EVALUATION, _REPORT, _VERDICT)
            register(recipe, evidence, inputs.code, workdir, _OUTCOME)
        case _:
            raise InputError(f"unknown stage {name!r}; see dvc.yaml")
