"""The study's DAG: many recipes and seeds, compared. It registers nothing."""

import json
from collections.abc import Sequence
from typing import Any

from kfp import dsl

from masktween.components.gather import gather
from masktween.components.record_study import record_study
from masktween.pipelines.parts import Site, Trainings, prepared
from masktween.recipes.recipe import Recipe


def study_pipeline(site: Site, recipes: Sequence[Recipe[Any]]) -> Any:
    @dsl.pipeline(name="masktween-study")  # type: ignore[untyped-decorator]
    def masktween_study(
        data: list[str], cityscapes: str = "", fresh: bool = recipes[0].settings.fresh
    ) -> dsl.HTML:
        """Train and score each recipe, and write the paper's tables and figures."""
        _, index, _ = prepared(site, recipes[0], data, cityscapes, fresh)
        trainings = Trainings(site, index)
        so_far: dict[str, Any] = {}
        for recipe in recipes:
            name, seed = recipe.settings.recipe, recipe.settings.seed
            model = trainings.model(recipe, f"{name}-{seed}")
            evaluation = trainings.evaluated(recipe, model)["evaluation"]
            # A task has a fixed number of inputs, so the results join one by one.
            task = gather(recipe=name, seed=seed, model=model, evaluation=evaluation, **so_far)
            so_far = {"earlier": site.placed(task).outputs["results"]}
        settings = json.dumps([recipe.settings.decisive() for recipe in recipes])
        task = record_study(
            settings=settings, workdir=site.workdir, index=index, results=so_far["earlier"]
        )
        return site.uncached(task).outputs["report"]

    return masktween_study
