"""What the steps may ask of a recipe, so that none of them asks which recipe it is."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, TypeVar

from masktween.settings import Overrides, Settings

if TYPE_CHECKING:  # listing recipes and building a DAG load neither torch nor pandas
    import pandas as pd

    from masktween.datasets.index import Index
    from masktween.metrics.verdict import Comparison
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
    headline: ClassVar[tuple[str, ...]]  # of its summaries' measures
    pyfunc: ClassVar[str]  # the file in `registry` that a registered model runs
    units: ClassVar[str] = "independent tracks or blocks of time"  # that its bootstrap draws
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

    @abstractmethod
    def load(self, model: Path) -> Any: ...

    def variants(self, model: Path) -> dict[str, Any]:
        """Forms of the model that are reported beside it, but not gated."""
        return {}

    @abstractmethod
    def baselines(self, index: "Index") -> dict[str, Any]: ...

    @abstractmethod
    def usable(self, index: "Index", split: str) -> tuple[int, str]:
        """How many the split has of what this recipe needs, and what that is."""

    @abstractmethod
    def score(self, models: dict[str, Any], index: "Index", split: str) -> "pd.DataFrame":
        """With the columns `split` and `model` among its own."""

    @abstractmethod
    def summaries(self, scores: "pd.DataFrame") -> dict[str, Any]:
        """By split, then model, then "all" or a slice."""

    @abstractmethod
    def compare(self, scores: "pd.DataFrame", rivals: list[str]) -> list["Comparison"]: ...

    @abstractmethod
    def latencies(self, models: dict[str, Any], index: "Index") -> dict[str, float]:
        """Seconds for the same work."""

    @abstractmethod
    def write_report(
        self, scores: "pd.DataFrame", index: "Index", model: Path, out: Path
    ) -> None: ...

    def write_study(self, results: "Results", index: "Index", out: Path) -> None:
        """For a family whose paper's experiments are in the catalog."""
        raise NotImplementedError
