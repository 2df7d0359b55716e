"""What the steps may ask of a recipe, so that none of them asks which recipe it is."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, TypeVar

from masktween.settings import Overrides, Settings

if TYPE_CHECKING:  # listing recipes and building a DAG load neither torch nor pandas
    import pandas as pd

    from masktween.datasets.index import Index
    from masktween.models.filler import Filler
    from masktween.reports.study import Results
    from masktween.training.checkpoint import Epoch
    from masktween.training.loop import Rig

Own = TypeVar("Own", bound=Settings)


class Job(NamedTuple):
    stage: str
    data: "Index"
    earlier: Path | None  # the model folder to build on
    out: Path
    rig: "Rig"


class Recipe(ABC, Generic[Own]):
    settings_type: type[Own]
    # Those settings that a variant, at another size, keeps in proportion; and the least of each.
    proportional: ClassVar[dict[str, float]] = {}

    def __init__(self, settings: Own) -> None:
        self.settings = settings

    @property
    def stages(self) -> tuple[str, ...]:
        """In order; each is also a section of the settings."""
        return "backbone", "transformer"

    def sections(self, *names: str) -> Overrides:
        """Part of the settings. A step is given only what it reads, so that it stays cached."""
        return self.settings.model_dump(include={"recipe", "seed", "task", *names})

    @property
    def registered_start(self) -> str | None:
        """The URI of a registered version that the first stage builds on."""
        return None

    @abstractmethod
    def train(self, job: Job) -> list["Epoch"]:
        """Write a model folder."""

    def variants(self, model: Path) -> dict[str, "Filler"]:
        """Forms of the model that are reported beside it, but not gated."""
        from masktween.models.folder import load_filler

        return dict(load_filler(model).variants())

    def load(self, model: Path) -> "Filler":
        from masktween.models.folder import load_filler

        return load_filler(model)

    def baselines(self, index: "Index") -> dict[str, "Filler"]:
        from masktween.models.interpolate import Interpolator

        return {"interpolation": Interpolator()}

    def score(self, fillers: dict[str, "Filler"], index: "Index", split: str) -> "pd.DataFrame":
        from masktween.recipes.trials import score_fillers

        return score_fillers(fillers, index, split, self.settings)

    def summaries(self, scores: "pd.DataFrame") -> dict[str, Any]:
        """By split, then model, then "all" or a slice."""
        from masktween.metrics.tables import summaries

        return summaries(scores)

    def write_study(self, results: "Results", index: "Index", out: Path) -> None:
        """For a family whose paper's experiments are in the catalog."""
        raise NotImplementedError

    def latencies(self, fillers: dict[str, "Filler"], index: "Index") -> dict[str, float]:
        from masktween.recipes.trials import time_fillers

        return time_fillers(fillers, index, self.settings)
