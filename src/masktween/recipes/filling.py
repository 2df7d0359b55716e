"""What the recipes of models that fill have in common. They are judged by J and F."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from masktween.recipes.recipe import Own, Recipe

if TYPE_CHECKING:
    import pandas as pd

    from masktween.datasets.index import Index
    from masktween.metrics.verdict import Comparison
    from masktween.models.filler import Filler


class FillingRecipe(Recipe[Own]):
    headline = "J", "F"
    pyfunc = "served.py"

    def load(self, model: Path) -> "Filler":
        from masktween.models.folder import load_filler

        return load_filler(model)

    def variants(self, model: Path) -> dict[str, "Filler"]:
        from masktween.models.folder import load_filler

        return dict(load_filler(model).variants())

    def baselines(self, index: "Index") -> dict[str, "Filler"]:
        from masktween.models.interpolate import Interpolator

        return {"interpolation": Interpolator()}

    def usable(self, index: "Index", split: str) -> tuple[int, str]:
        from masktween.recipes.trials import tasks

        count = sum(len(task.hidden) for _, task, _ in tasks(index, split, self.settings))
        return count, "masks with frames, between two others of their track"

    def score(self, models: dict[str, "Filler"], index: "Index", split: str) -> "pd.DataFrame":
        from masktween.recipes.trials import score_fillers

        return score_fillers(models, index, split, self.settings)

    def summaries(self, scores: "pd.DataFrame") -> dict[str, Any]:
        from masktween.metrics.tables import summaries

        return summaries(scores)

    def compare(self, scores: "pd.DataFrame", rivals: list[str]) -> list["Comparison"]:
        from masktween.metrics.judging import compare

        return compare(scores, rivals, self.settings.gate, self.settings.seed)

    def latencies(self, models: dict[str, "Filler"], index: "Index") -> dict[str, float]:
        from masktween.recipes.trials import time_fillers

        return time_fillers(models, index, self.settings)

    def write_report(self, scores: "pd.DataFrame", index: "Index", model: Path, out: Path) -> None:
        from masktween.reports.evaluation import write_report

        write_report(scores, index, self.settings, out)
