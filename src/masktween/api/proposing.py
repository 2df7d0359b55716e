"""First masks, with nothing drawn."""

from dataclasses import dataclass, replace
from pathlib import Path

from masktween.api.models import AnyPath
from masktween.datasets.loading import Labels
from masktween.datasets.output import Output
from masktween.datasets.saving import save
from masktween.errors import InputError
from masktween.formats.document import Document
from masktween.formats.frames import Frames
from masktween.labels import Clip, Listing
from masktween.models.folder import load_proposer
from masktween.proposing import LEAST, propose_clip
from masktween.registry.naming import named_folder


@dataclass(frozen=True)
class Proposed:
    clip: Clip
    notes: list[str]


def propose(
    frames: AnyPath,
    out: AnyPath,
    *,
    model: AnyPath,
    min_score: float = LEAST,
    format: str | None = None,
    workdir: AnyPath = "runs",
) -> Proposed:
    """Write the tracks that a VisTR model finds in a video or a folder of images."""
    if not 0 <= min_score <= 1:
        raise InputError("min-score is from 0 to 1")
    output, footage = Output(Path(out), format), Frames.open(Path(frames))
    output.check(Path(frames))
    with named_folder(str(model), Path(workdir)) as folder:
        proposer = load_proposer(folder)
    listing = Listing(size=footage.size(footage.numbers[0]))
    name = Path(frames).resolve().stem
    clip = replace(propose_clip(proposer, footage, min_score), name=name, listing=listing)
    document = Document("", (clip,), footage={name: footage})
    return Proposed(clip, save(Labels([document], [""]), output))
