"""From a frame and its references to a mask: the backbone's looks, then the Transformer's."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from masktween.labels import Patch, Pixels
from masktween.models.fields import above
from masktween.models.tween.band import Field, band_tiles, finer_views, tiled
from masktween.models.tween.evidence import COARSEST, ZOOM, Evidence, Target, gather, side_for
from masktween.models.tween.locating import realigned
from masktween.models.tween.runtime import Network
from masktween.models.tween.views import View, grown, tight
from masktween.models.tween.walk import Known

_LOOKS = 3  # at most, for an object without a box
_SETTLED = 0.04  # of a box's side: if no side would move further, there is no further look
_LEAN = 0.4  # of the Transformer's logits toward the object, whose thin parts its loss favours


class Question(NamedTuple):
    target: Target
    known: Sequence[Known]


class Look(NamedTuple):
    evidence: Evidence
    logits: Pixels

    @property
    def field(self) -> Field:
        return Field(self.evidence.view, self.logits)


@dataclass(frozen=True)
class Segmenter:
    backbone: Network
    transformer: Network | None

    def looks(self, questions: Sequence[Question]) -> list[Look]:
        """Where there is no box, each look's mask gives the box for the next."""
        looks = self._looked(questions)
        unsettled = [at for at, question in enumerate(questions) if not question.target.drawn]
        for _ in range(_LOOKS - 1):
            moved = {at: target for at in unsettled if (target := _recentred(looks[at]))}
            again = [Question(target, questions[at].known) for at, target in moved.items()]
            for at, look in zip(moved, self._looked(again), strict=True):
                looks[at] = look
            unsettled = list(moved)
        return looks

    def sharpened(self, look: Look) -> Field:
        field = look.field
        if not self.transformer or field.view.step <= COARSEST or field.logits.max() <= 0:
            return field
        for view in finer_views(look.evidence):
            field = field.on(view)
            tiles, places = band_tiles(look.evidence, field)
            if len(tiles):
                tiled(field.logits, 0)[places] = self.transformer(tiles) - _LEAN
        return field

    def _looked(self, questions: Sequence[Question]) -> list[Look]:
        gathered = [
            gather(target, [one.reference(side_for(target.box)) for one in known])
            for target, known in questions
        ]
        logits: dict[int, Pixels] = {}
        for side in {one.view.width for one in gathered}:
            batch = {at: one.inputs for at, one in enumerate(gathered) if one.view.width == side}
            found = self.backbone(*map(np.stack, zip(*batch.values(), strict=True)))
            logits.update(zip(batch, found, strict=True))
        return [Look(evidence, logits[at]) for at, evidence in enumerate(gathered)]


def outlined(field: Field, target: Target) -> Patch | None:
    """A drawn box says that the object is in sight, so it gets at least its likeliest pixel."""
    window = grown(target.box, ZOOM).window().overlap(target.bounds.window())
    if not window:
        return None
    logits = field.on(View.of(window.box, window.width, window.height)).logits
    inside = above(logits, 0) if target.drawn else logits > 0
    return tight(inside, window.left, window.top)


def _recentred(look: Look) -> Target | None:
    target = look.evidence.target
    if not (patch := outlined(look.field, target)):
        return None
    box = realigned(look.evidence, look.logits > 0, patch.box)
    old, new = (np.array([b.x, b.y, b.x + b.w, b.y + b.h]) for b in (target.box, box))
    tolerance = np.tile(np.maximum(_SETTLED * np.array(target.box[2:]), 1), 2)
    return target._replace(box=box) if (abs(new - old) > tolerance).any() else None
