"""What the steps may ask of a recipe, so that none of them asks which recipe it is."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Generic, TypeVar

from masktween.settings import Overrides, Settings

if TYPE_CHECKING:  # listing recipes and building a DAG load neither torch nor pandas
    import pandas as pd

    from masktween.datasets.index import Index
    from masktween.models.filler import Filler
    from masktween.training.loop import Epoch

Own = TypeVar("Own", bound=Settings)


class Recipe(ABC, Generic[Own]):
    settings_type: type[Own]
    stages: ClassVar[tuple[str, ...]]  # in order; each is also a section of the settings

    def __init__(self, settings: Own) -> None:
        self.settings = settings

    def sections(self, *names: str) -> Overrides:
        """Part of the settings. A step is given only what it reads, so that it stays cached."""
        return self.settings.model_dump(include={"recipe", "seed", "task", *names})

    @abstractmethod
    def train(self, stage: str, index: "Index", earlier: Path | None, out: Path) -> list["Epoch"]:
        """Write a model folder, building on the one from the stage before."""

    @abstractmethod
    def variants(self, model: Path) -> dict[str, "Filler"]:
        """Forms of the model that are reported beside it, but not gated."""

    def load(self, model: Path) -> "Filler":
        from masktween.models.folder import load_filler

        return load_filler(model)

    def baselines(self) -> dict[str, "Filler"]:
        from masktween.models.interpolate import Interpolator

        return {"interpolation": Interpolator()}

    def score(self, fillers: dict[str, "Filler"], index: "Index", split: str) -> "pd.DataFrame":
        from masktween.recipes.trials import score_fillers

        return score_fillers(fillers, index, split, self.settings)

    def latencies(self, fillers: dict[str, "Filler"], index: "Index") -> dict[str, float]:
        from masktween.recipes.trials import time_fillers

        return time_fillers(fillers, index, self.settings)
