"""The training DAG: from data to a registered, and perhaps promoted, model."""

import json
from collections.abc import Callable
from typing import Any, NamedTuple

from kfp import dsl

from masktween.components.evaluate import evaluate
from masktween.components.fetch import fetch
from masktween.components.gate import gate
from masktween.components.halt import halt_if_invalid
from masktween.components.merge import merge_cityscapes
from masktween.components.preprocess import preprocess
from masktween.components.register import register
from masktween.components.train import train
from masktween.components.validate import validate
from masktween.recipes.recipe import Recipe

Placer = Callable[[Any, bool], None]  # given each task, and whether it trains


class _Results(NamedTuple):
    outcome: dsl.Artifact
    report: dsl.HTML


def training_pipeline(recipe: Recipe[Any], workdir: str, place: Placer | None = None) -> Any:
    def settings(*sections: str) -> str:
        # As JSON text, since KFP turns the integers inside a dict into floats.
        return json.dumps(recipe.sections(*sections))

    @dsl.pipeline(name="masktween-train")  # type: ignore[untyped-decorator]
    def masktween_train(
        data: list[str], cityscapes: str = "", fresh: bool = recipe.settings.fresh
    ) -> _Results:
        """Train a model that fills in masks, gate it, and register it in MLflow."""
        fetched = fetch(data=data, cityscapes=cityscapes, workdir=workdir, fresh=fresh)
        code = fetched.outputs["code"]
        read = preprocess(data=fetched.outputs["data"], code=code)
        checked = validate(index=read.outputs["index"], settings=settings("evaluation"))
        halted = halt_if_invalid(
            problems=checked.outputs["Output"], report=checked.outputs["report"]
        )
        merged = merge_cityscapes(
            index=read.outputs["index"], cityscapes=fetched.outputs["cityscapes"]
        ).after(halted)
        index = merged.outputs["merged"]

        trainings: list[Any] = []
        for stage in recipe.stages:
            earlier = {"earlier": trainings[-1].outputs["model"]} if trainings else {}
            own = {"stage": stage, "settings": settings(stage), "workdir": workdir}
            task = train(**own, index=index, **earlier)
            trainings.append(task.set_display_name(f"train-{stage}"))
        model = trainings[-1].outputs["model"]

        scored = evaluate(settings=settings("evaluation"), index=index, model=model)
        candidate = {
            "settings": recipe.settings.model_dump_json(exclude={"cluster"}),
            "code": code,
            "workdir": workdir,
            "index": index,
            "model": model,
            "evaluation": scored.outputs["evaluation"],
        }
        judged = gate(**candidate)
        registered = register(
            **candidate,
            validation_report=checked.outputs["report"],
            evaluation_report=scored.outputs["report"],
            verdict=judged.outputs["verdict"],
        )

        # No cache can see into files behind a path, or into the registry.
        for task in fetched, judged, registered:
            task.set_caching_options(False)
        if place:
            for task in fetched, read, checked, halted, merged, scored, judged, registered:
                place(task, False)
            for task in trainings:
                place(task, True)
        return _Results(registered.outputs["outcome"], scored.outputs["report"])

    return masktween_train
