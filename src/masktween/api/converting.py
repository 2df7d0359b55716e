"""From one label format to another."""

from pathlib import Path

from masktween.api.models import AnyPath, optional
from masktween.datasets.alignment import Numbering, aligned
from masktween.datasets.loading import load
from masktween.datasets.output import Output, check_apart
from masktween.datasets.saving import save


def convert(
    labels: AnyPath,
    out: AnyPath,
    *,
    format: str | None = None,
    frames: AnyPath | None = None,
    previous: AnyPath | None = None,
) -> list[str]:
    """Return notes on what the format could not hold. `frames` gives their names and size.

    >>> clip = getfixture("demo")
    >>> convert(clip / "keys.txt", clip / "keys.json", format="youtube-vis")
    []
    """
    output = Output(Path(out), format)
    output.check(Path(labels), optional(frames), optional(previous))
    found = load(Path(labels), optional(frames), optional(previous))
    check_apart(output.path, (document.path for document in found.documents))
    if frames is not None:
        footage = found.footage(Path(frames))
        ready = {clip.name: aligned(clip, own, Numbering(offset=0)) for clip, own in footage if own}
        found.notes.extend(
            f"{c.name}: has no frames in {frames}" for c in found.clips if c.name not in ready
        )
        clips = {name: one.clip for name, one in ready.items()}
        found = found.updated(clips, {name: one.frames for name, one in ready.items()})
    return [*found.notes, *save(found, output)]
