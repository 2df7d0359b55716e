"""What the gate decided."""

from typing import Any, Literal

from masktween.settings import Section

OVERALL = "all"


class Comparison(Section):
    """The candidate less a rival, in points of (J + F) / 2 or of track AP."""

    rival: str
    masks: str  # OVERALL, or a slice
    mean: float
    lower: float
    upper: float
    units: int


class Verdict(Section):
    version: Literal[1] = 1
    name: str  # of the registered model
    fingerprint: str  # of the data, code and settings
    passed: bool
    reasons: list[str]  # why not
    comparisons: list[Comparison]
    champion: str | None  # the version that it was compared with
    latency_ratio: float | None  # to that champion

    def margins(self) -> list[Comparison]:
        return [found for found in self.comparisons if found.masks == OVERALL]

    def metrics(self) -> dict[str, Any]:
        gains = {one.rival: {"gain": one.mean, "at_least": one.lower} for one in self.margins()}
        return {"passed": float(self.passed), **gains}
