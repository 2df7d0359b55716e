"""Fill the gaps between keyframes, in one clip or a whole data set."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from masktween.api.models import AnyPath, Model, filler_of, optional
from masktween.api.opening import jobs
from masktween.datasets.alignment import Numbering, Order
from masktween.datasets.loading import load
from masktween.datasets.output import Output, check_apart
from masktween.datasets.saving import save
from masktween.errors import InputError
from masktween.filling import Filling, fill_clip
from masktween.filling.accepting import accepted
from masktween.filling.engine import Refill
from masktween.labels import Mask


@dataclass(frozen=True)
class Filled:
    clips: dict[str, Filling]  # by name
    notes: list[str]  # what was linked, renamed or left out, and what to do next

    @property
    def filled(self) -> tuple[Mask, ...]:
        """The new masks of all the clips."""
        return tuple(mask for done in self.clips.values() for mask in done.filled)

    @property
    def passed_over(self) -> dict[str, int]:
        """How many of what were left, and why."""
        return dict(sum((Counter(done.passed_over) for done in self.clips.values()), Counter()))


def fill(
    frames: AnyPath,
    masks: AnyPath,
    out: AnyPath,
    *,
    boxes: AnyPath | None = None,
    unboxed: bool = False,
    extend: int = 0,
    model: Model = "default",
    workdir: AnyPath = "runs",
    format: str | None = None,
    only_new: bool = False,
    previous: AnyPath | None = None,
    accept: Sequence[str] = (),
    fresh: bool = False,
    review: AnyPath | None = None,
    overlay: AnyPath | None = None,
    offset: int | None = None,
    scale: float | None = None,
    order: Order | None = None,
) -> Filled:
    """Write all that `masks` holds, and the filled masks, to `out`. The options are the command's.

    >>> clip = getfixture("demo")
    >>> done = fill(clip / "frames", clip / "keys.txt", clip / "out.json", model="interpolate")
    >>> [mask.frame for mask in done.filled]
    [1, 2, 3]
    """
    if fresh and only_new:
        raise InputError("an addition cannot replace earlier masks; give fresh or only-new")
    inputs = [Path(frames), Path(masks), optional(boxes), optional(previous)]
    output, numbering = Output(Path(out), format, only_new), Numbering(offset, scale, order)
    output.check(*inputs)
    labels = load(Path(masks), Path(frames), optional(previous))
    labels = labels.with_clips(
        accepted(labels.clips, [accept] if isinstance(accept, str) else accept)
    )
    output.check(*(document.path for document in labels.documents))
    output.plan(labels)
    work = jobs(labels, Path(frames), optional(boxes), numbering)
    if review or overlay:
        from masktween.reports.review import Review

        videos = [
            job.aligned.frames.video.path for job in work.values() if job.aligned.frames.video
        ]
        for shown in filter(None, map(optional, (review, overlay))):
            check_apart(shown, [*inputs, *videos, output.path])
            check_apart(output.path, [shown])
        if review:
            check_apart(Path(review), [optional(overlay)])
        pages = Review(optional(review), optional(overlay))

    filler = filler_of(model, workdir)
    refill: Refill = "all" if fresh else "none" if only_new else "edited"
    done, shown_clips = {}, []
    for name, (ready, own) in work.items():
        try:
            filling = fill_clip(
                filler, ready.frames, ready.clip, own, extend, unboxed=unboxed, refill=refill
            )
        except InputError as error:
            raise InputError(f"{name}: {error}" if len(work) > 1 else str(error)) from error
        ready.frames.forget()
        shown_clips.append(ready._replace(clip=filling.clip))
        done[name] = filling.with_clips(ready.as_labelled)
    labels = labels.with_clips([done[c.name].clip if c.name in done else c for c in labels.clips])
    footage = {name: job.aligned.frames for name, job in work.items() if not job.aligned.times}
    labels = replace(labels, documents=[replace(d, footage=footage) for d in labels.documents])
    notes = [*labels.notes, *save(labels, output)]
    if review or overlay:
        notes += pages.write(shown_clips)
    return Filled(done, notes)
