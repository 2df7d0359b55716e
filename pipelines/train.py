"""The training DAG: from data to a registered, and perhaps promoted, model."""

from typing import Any, NamedTuple

from kfp import dsl

from masktween.components.gate import gate
from masktween.components.register import register
from masktween.pipelines.parts import Site, Trainings, prepared
from masktween.recipes.recipe import Recipe


class _Results(NamedTuple):
    outcome: dsl.Artifact
    report: dsl.HTML


def training_pipeline(site: Site, recipe: Recipe[Any]) -> Any:
    @dsl.pipeline(name="masktween-train")  # type: ignore[untyped-decorator]
    def masktween_train(
        data: list[str], cityscapes: str = "", fresh: bool = recipe.settings.fresh
    ) -> _Results:
        """Train a model, gate it, and register it in MLflow."""
        code, index, validation_report = prepared(site, recipe, data, cityscapes, fresh)
        trainings = Trainings(site, index)
        model = trainings.model(recipe)
        scored = trainings.evaluated(recipe, model)
        candidate = {
            "settings": recipe.settings.model_dump_json(exclude={"cluster"}),
            "code": code,
            "workdir": site.workdir,
            "index": index,
            "model": model,
            "evaluation": scored["evaluation"],
        }
        verdict = site.uncached(gate(**candidate)).outputs["verdict"]
        reports = {"validation_report": validation_report, "evaluation_report": scored["report"]}
        registered = site.uncached(register(**candidate, **reports, verdict=verdict))
        return _Results(registered.outputs["outcome"], scored["report"])

    return masktween_train
