"""VisTR, which proposes tracks and is judged by track AP."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from pydantic import PositiveInt

from masktween.models.vistr.settings import ClipStage, Design, NetworkSettings, Stage, VistrShape
from masktween.recipes.recipe import Job, Recipe
from masktween.settings import EvaluationSettings, Overrides, RegistrySettings, Settings

if TYPE_CHECKING:
    import pandas as pd

    from masktween.datasets.index import Index
    from masktween.datasets.runs import Run
    from masktween.metrics.verdict import Comparison
    from masktween.models.proposer import Proposer
    from masktween.models.vistr.proposer import VistrProposer
    from masktween.reports.study import Results
    from masktween.training.checkpoint import Epoch


class _Evaluation(EvaluationSettings):
    shortest_run: PositiveInt = 12  # labelled frames in a row


class VistrSettings(Settings):
    network: NetworkSettings = NetworkSettings()
    backbone: Stage | None = None  # all of the network, on single frames and stills
    transformer: ClipStage = ClipStage()
    evaluation: _Evaluation = _Evaluation()
    registry: RegistrySettings = RegistrySettings(name="masktween-proposer")


class VistrRecipe(Recipe[VistrSettings]):
    settings_type = VistrSettings
    proportional: ClassVar = {"transformer.frames": 1}
    headline = "AP", "AP50", "AP75", "AR1", "AR10"
    pyfunc = "served_proposer.py"
    units = "clips"

    @property
    def stages(self) -> tuple[str, ...]:
        return super().stages[not self.settings.backbone :]

    def sections(self, *names: str) -> Overrides:
        return super().sections("network", *names)

    def train(self, job: Job) -> list["Epoch"]:
        from masktween.models.vistr.network import Vistr
        from masktween.training.vistr.stages import start, train_stage

        stage, categories = getattr(self.settings, job.stage), self.settings.task.categories
        design = Design(frames=1)
        if isinstance(stage, ClipStage):
            design = Design(**stage.model_dump(include=set(Design.model_fields)))
        classes = categories or list(job.data.classes)
        network = Vistr(VistrShape(network=self.settings.network, design=design, classes=classes))
        start(network, job.earlier)
        index = job.data.usable("train", categories, stills=design.frames == 1)
        history = train_stage(network, index, stage, job.rig)
        network.save(job.out)
        return history

    def load(self, model: Path) -> "VistrProposer":
        from masktween.models.folder import load_proposer

        return replace(load_proposer(model), remembers=True)

    def baselines(self, index: "Index") -> dict[str, "Proposer"]:
        """A recipe that downloads nothing has only to find something."""
        from masktween.models.proposer import Nothing
        from masktween.models.vistr.baseline import Ellipses

        if self.settings.network.start == "random":
            return {"nothing": Nothing()}
        classes = self.settings.task.categories or list(index.classes)
        return {"DETR's ellipses": Ellipses.like(self.settings.network, classes)}

    def usable(self, index: "Index", split: str) -> tuple[int, str]:
        from masktween.datasets.runs import runs

        shortest = self.settings.evaluation.shortest_run if split == "val" else 1
        found = runs(index.usable(split, self.settings.task.categories), shortest)
        return sum(1 for _ in found), f"masks on {shortest} or more frames in a row"

    def score(self, models: dict[str, "Proposer"], index: "Index", split: str) -> "pd.DataFrame":
        from masktween.recipes.proposals import score_proposers

        return score_proposers(models, self._runs(index, split), split)

    def summaries(self, scores: "pd.DataFrame") -> dict[str, Any]:
        from masktween.metrics.track_tables import summaries

        return summaries(scores)

    def compare(self, scores: "pd.DataFrame", rivals: list[str]) -> list["Comparison"]:
        from masktween.metrics.track_tables import compare

        return compare(scores, rivals, self.settings.gate, self.settings.seed)

    def latencies(self, models: dict[str, "VistrProposer"], index: "Index") -> dict[str, float]:
        from masktween.recipes.proposals import time_proposers

        forgetful = {name: replace(model, remembers=False) for name, model in models.items()}
        return time_proposers(forgetful, self._runs(index, "val")[0].frames)

    def write_report(self, scores: "pd.DataFrame", index: "Index", model: Path, out: Path) -> None:
        from masktween.reports.proposals import write_report

        write_report(scores, self.load(model), self._runs(index, "val"), self.settings.recipe, out)

    def write_study(self, results: "Results", index: "Index", out: Path) -> None:
        from masktween.recipes import catalog
        from masktween.reports.study.vistr import write_study

        write_study(results, catalog(), out)

    def _runs(self, index: "Index", split: str) -> list["Run"]:
        from masktween.datasets.runs import runs

        usable = index.usable(split, self.settings.task.categories)
        return list(runs(usable, self.settings.evaluation.shortest_run))
