"""What a pipeline run left in the registry."""

from typing import Literal

from masktween.settings import Section

TRACKING_UI = "MASKTWEEN_TRACKING_UI"  # in the environment: MLflow as a browser reaches it
Status = Literal["promoted", "passed", "refused"]  # passed: but not made the champion


class Outcome(Section):
    name: str
    version: str
    status: Status
    reasons: list[str]
    is_new: bool  # false where this data, code and settings had a version already
    champion: str | None
    run_id: str
    tracking_uri: str  # without credentials
    link: str  # to the run in MLflow's UI

    def told(self) -> str:
        ended = {"promoted": "was promoted", "passed": "passed the gate", "refused": "was refused"}
        return f"{self.name} version {self.version} {ended[self.status]}."
