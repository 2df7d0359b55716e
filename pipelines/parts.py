"""What the DAGs share. These functions add tasks to the pipeline that is being defined."""

import json
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from masktween.components.evaluate import evaluate
from masktween.components.fetch import fetch
from masktween.components.halt import halt_if_invalid
from masktween.components.merge import merge_cityscapes
from masktween.components.preprocess import preprocess
from masktween.components.train import train
from masktween.components.validate import validate
from masktween.recipes.recipe import Recipe
from masktween.storage import value_digest


@dataclass
class Site:
    """Where a DAG runs. This one is a single machine, where tasks need no placing."""

    workdir: str

    def placed(self, task: Any, *, trains: bool = False) -> Any:
        return task

    def uncached(self, task: Any) -> Any:
        """No cache can see into files behind a path, or into the registry."""
        return self.placed(task).set_caching_options(False)


class Prepared(NamedTuple):
    code: Any
    index: Any
    report: Any


def sections(recipe: Recipe[Any], *names: str) -> str:
    """As JSON text, since KFP turns the integers inside a dict into floats."""
    return json.dumps(recipe.sections(*names))


def prepared(site: Site, recipe: Recipe[Any], data: Any, cityscapes: Any, fresh: Any) -> Prepared:
    """From the data's addresses to a valid index."""
    inputs = fetch(data=data, cityscapes=cityscapes, workdir=site.workdir, fresh=fresh)
    fetched = site.uncached(inputs).outputs
    index = site.placed(preprocess(data=fetched["data"], code=fetched["code"])).outputs["index"]
    checked = site.placed(validate(index=index, settings=sections(recipe, "evaluation"))).outputs
    halted = site.placed(halt_if_invalid(problems=checked["Output"], report=checked["report"]))
    merged = site.placed(merge_cityscapes(index=index, cityscapes=fetched["cityscapes"]))
    return Prepared(fetched["code"], merged.after(halted).outputs["merged"], checked["report"])


@dataclass
class Trainings:
    """A stage that several recipes have in common, with all before it, is trained once."""

    site: Site
    index: Any
    _models: dict[str, Any] = field(default_factory=dict)

    def model(self, recipe: Recipe[Any], title: str = "train") -> Any:
        earlier: dict[str, Any] = {}
        for done, stage in enumerate(recipe.stages, 1):
            key = value_digest(recipe.sections(*recipe.stages[:done]) | {"recipe": None})
            if key not in self._models:
                own = {"stage": stage, "settings": sections(recipe, stage, "training")}
                task = train(**own, workdir=self.site.workdir, index=self.index, **earlier)
                self.site.placed(task, trains=True).set_display_name(f"{title}-{stage}")
                self._models[key] = task.outputs["model"]
            earlier = {"earlier": self._models[key]}
        return earlier["earlier"]

    def evaluated(self, recipe: Recipe[Any], model: Any) -> Any:
        task = evaluate(settings=sections(recipe, "evaluation"), index=self.index, model=model)
        return self.site.placed(task).outputs
