"""Fill the gaps between keyframes, in one clip or a whole data set."""

from collections.abc import Sequence
from pathlib import Path

from masktween.api.models import AnyPath, Model, filler_of, optional
from masktween.datasets.alignment import Numbering, Order
from masktween.datasets.loading import load
from masktween.datasets.opening import jobs
from masktween.datasets.output import Output, check_apart
from masktween.errors import InputError
from masktween.filling.accepting import accepted
from masktween.filling.engine import Refill
from masktween.steps import fill as step
from masktween.steps.fill import Filled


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
    check_apart(output.path, (document.path for document in labels.documents))
    output.plan(labels)
    work = jobs(labels, Path(frames), optional(boxes), numbering)
    if review or overlay:
        from masktween.reports.review import Review

        videos = [video.path for job in work.values() if (video := job.aligned.frames.video)]
        pages = Review(optional(review), optional(overlay))
        pages.check([*inputs, *videos], output.path)
    refill: Refill = "all" if fresh else "none" if only_new else "edited"
    done, shown = step.fill(
        filler_of(model, workdir),
        labels,
        work,
        output,
        extend=extend,
        unboxed=unboxed,
        refill=refill,
    )
    if review or overlay:
        done.notes.extend(pages.write(shown))
    return done
