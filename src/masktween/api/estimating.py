"""How good filling is on a user's own footage, from their keyframes alone."""

from pathlib import Path

from masktween.api.models import AnyPath, Model, filler_of, optional
from masktween.datasets.alignment import Numbering, Order
from masktween.datasets.loading import load
from masktween.datasets.opening import jobs
from masktween.errors import InputError
from masktween.filling.estimating import Estimate, Footage, estimated


def estimate(
    frames: AnyPath,
    masks: AnyPath,
    *,
    boxes: AnyPath | None = None,
    target: float | None = None,
    model: Model = "default",
    workdir: AnyPath = "runs",
    offset: int | None = None,
    scale: float | None = None,
    order: Order | None = None,
) -> Estimate:
    """The J and F to expect of `fill`, and the widest spacing that holds a J of `target` percent.

    >>> clip = getfixture("demo")
    >>> round(estimate(clip / "frames", clip / "truth.txt", model="interpolate").J.expected)
    100
    """
    if target is not None and not 1 < target < 100:
        raise InputError("target is a J in percent, such as 90")
    labels = load(Path(masks), Path(frames))
    work = jobs(labels, Path(frames), optional(boxes), Numbering(offset, scale, order)).values()
    footage = [Footage(job.aligned.clip.manual(), job.aligned.frames, job.boxes) for job in work]
    return estimated(filler_of(model, workdir), footage, target)
