"""What a pipeline run left in the registry."""

from typing import Literal

from masktween.settings import Section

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
