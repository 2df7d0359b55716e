"""Fill the gaps between keyframes, in one clip or a whole data set."""

from collections import Counter
from dataclasses import dataclass

from masktween.datasets.alignment import Aligned
from masktween.datasets.loading import Labels
from masktween.datasets.opening import Job
from masktween.datasets.output import Output
from masktween.datasets.saving import save
from masktween.errors import InputError
from masktween.filling import Filling, fill_clip
from masktween.filling.engine import Refill
from masktween.labels import Mask
from masktween.models.filler import Filler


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
    filler: Filler,
    labels: Labels,
    jobs: dict[str, Job],
    output: Output,
    *,
    extend: int = 0,
    unboxed: bool = False,
    refill: Refill = "edited",
) -> tuple[Filled, list[Aligned]]:
    """Also return the filled clips under their frames' numbers, which a review shows."""
    done, shown = {}, []
    for name, (ready, boxes) in jobs.items():
        try:
            filling = fill_clip(
                filler, ready.frames, ready.clip, boxes, extend, unboxed=unboxed, refill=refill
            )
        except InputError as error:
            raise InputError(f"{name}: {error}" if len(jobs) > 1 else str(error)) from error
        ready.frames.forget()
        shown.append(ready._replace(clip=filling.clip))
        done[name] = filling.with_clips(ready.as_labelled)
    footage = {name: job.aligned.frames for name, job in jobs.items() if not job.aligned.times}
    labels = labels.updated({name: one.clip for name, one in done.items()}, footage)
    return Filled(done, [*labels.notes, *save(labels, output)]), shown
