"""Filling with the default model."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from masktween.errors import InputError
from masktween.formats.frames import Frames
from masktween.labels import Mask, Patch
from masktween.models.filler import Gap, Guess
from masktween.models.tween import confidence, runtime
from masktween.models.tween.evidence import Target
from masktween.models.tween.locating import located
from masktween.models.tween.segmenting import Question, Segmenter, outlined
from masktween.models.tween.settings import TweenShape
from masktween.models.tween.views import Shot
from masktween.models.tween.walk import Known, Walk
from masktween.threads import WORKERS, interleaved

_TRACKS_A_BATCH = 8
_MAX_SIDE = 20_000  # of a frame; OpenCV resamples nothing longer than 32,767, crops included
_SURE_DOUBT = 0.25  # a mask with less becomes a reference
_HIDDEN_DOUBT = 1.0  # with more, and no box, the object is taken to be out of sight
Finding = tuple[Guess, list[float]]  # with the signs behind its confidence, if it has a mask


@dataclass(frozen=True)
class TweenFiller:
    segmenter: Segmenter
    calibration: Sequence[float]
    name: str

    @classmethod
    def load(cls, folder: Path, shape: TweenShape, name: str) -> "TweenFiller":
        backbone = runtime.Network(folder / runtime.BACKBONE)
        transformer = runtime.Network(folder / runtime.TRANSFORMER) if shape.refines else None
        return cls(Segmenter(backbone, transformer), shape.calibration, name)

    def variants(self) -> dict[str, "TweenFiller"]:
        """The model without its Transformer, to show what that adds."""
        return {"backbone": replace(self, segmenter=replace(self.segmenter, transformer=None))}

    def fill(self, gaps: Sequence[Gap], frames: Frames) -> Iterator[Guess]:
        return (guess for guess, _ in self.findings(gaps, frames))

    def findings(self, gaps: Sequence[Gap], frames: Frames) -> Iterator[Finding]:
        """Tracks that miss the same frames are walked together, and such batches side by side."""
        spans = defaultdict(list)
        for gap in gaps:
            spans[min(gap.boxes), max(gap.boxes)].append(gap)
        batches = [
            alike[start : start + _TRACKS_A_BATCH]
            for _, alike in sorted(spans.items())
            for start in range(0, len(alike), _TRACKS_A_BATCH)
        ]
        known = _keyframe_store(frames)
        for findings in interleaved(self._walked(batch, frames, known) for batch in batches):
            yield from findings

    def _walked(
        self, gaps: Sequence[Gap], frames: Frames, known: Callable[[Mask], Known]
    ) -> Iterator[list[Finding]]:
        walks = [Walk(gap, [known(keyframe) for keyframe in gap.keyframes]) for gap in gaps]
        while steps := [(walk, frame) for walk in walks if walk for frame in walk.next_frames()]:
            looks = self.segmenter.looks([_question(walk, frame, frames) for walk, frame in steps])
            findings: list[Finding] = []
            for (walk, frame), look in zip(steps, looks, strict=True):
                target, doubt = look.evidence.target, confidence.doubt(look.logits)
                patch: Patch | None = None
                if target.drawn or doubt < _HIDDEN_DOUBT:
                    field = self.segmenter.sharpened(look)
                    patch = outlined(field, target)
                if not patch:
                    findings += [(Guess(walk.gap, f, None, 0), []) for f in (frame, *walk.lose())]
                    continue
                if doubt < _SURE_DOUBT:
                    walk.learn(Shot(frame, target.image, patch))
                distance = min(abs(keyframe.frame - frame) for keyframe in walk.gap.keyframes)
                signs = confidence.signs(look.evidence, look.logits, field.logits, distance)
                sure = float(confidence.expected_j(signs, self.calibration))
                findings.append((Guess(walk.gap, frame, patch, sure), signs))
            yield findings


def _question(walk: Walk, frame: int, frames: Frames) -> Question:
    image, box = frames[frame], walk.gap.boxes[frame]
    if max(image.shape) > _MAX_SIDE:
        raise InputError(f"{frames.name(frame)}: a side is past the limit of {_MAX_SIDE:,} pixels")
    if box:
        return Question(Target(frame, image, box, True), list(walk.known))
    box = located(frame, image, walk.recent)
    target = Target(frame, image, box.inside(*image.shape[:2]) or box, False)
    return Question(target, list(walk.known))


def _keyframe_store(frames: Frames) -> Callable[[Mask], Known]:
    """A keyframe serves the gaps on both its sides. Only those of the latest frames are kept."""
    on_frame: Callable[[int], dict[str, Known]] = lru_cache(2 * WORKERS + 2)(lambda _: {})

    def known(mask: Mask) -> Known:
        tracks = on_frame(mask.frame)
        if mask.track not in tracks:
            tracks[mask.track] = Known(Shot(mask.frame, frames.get(mask.frame), mask.rle.patch()))
        return tracks[mask.track]

    return known
