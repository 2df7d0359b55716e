"""What the backbone is shown: the frame to fill, and what two known masks say about it."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from masktween.labels import Box, Pixels
from masktween.models.tween.colours import Colours
from masktween.models.tween.motion import Scene, cells, flow, warped
from masktween.models.tween.views import Shot, View, grey

SIDES = (64, 96, 128, 160)
ZOOM = 1.25  # the crop's sides, in those of the box
COARSEST = 1.5  # pixels a cell; past this an object gets a larger crop, and then the Transformer
PLANES, CUES = 16, 3
# After the colours, the frame's extent and the box come the colours' vote and then, for each
# reference, its mask as aligned and as warped, the mismatch, the motion and the background's vote.
VOTES = (5, 7, 10, 12, 15)  # the planes that say object or background outright
ALIGNED, WARPED = (6, 11), (7, 12)
_UNKNOWN = 128
_LEVELS = np.arange(256)
_MISMATCH = (255 * np.sqrt(np.minimum(_LEVELS / 128, 1))).astype(np.uint8)
_NOVELTY = (1 - 2 * np.exp(-_LEVELS / 16)).astype(np.float32)


def side_for(box: Box) -> int:
    """The crop's side: about the object's own resolution, up to the largest."""
    natural = ZOOM * (box.w * box.h) ** 0.5
    return next((side for side in SIDES if natural <= COARSEST * side), SIDES[-1])


class Reference:
    """A shot, cropped to its own box. It serves every frame that is filled from it."""

    def __init__(self, shot: Shot, side: int) -> None:
        self.shot, self.view = shot, View.around(shot.patch.box, side, ZOOM)
        self.mask = shot.mask(self.view)
        self.picture = None if shot.image is None else self.view.picture(shot.image)
        self.colours = None if self.picture is None else Colours.of(self.picture, self.mask)


class Target(NamedTuple):
    frame: int
    image: Pixels
    box: Box
    drawn: bool  # whether a person drew the box, or it is only a guess

    @property
    def bounds(self) -> Box:
        return Box(0, 0, self.image.shape[1], self.image.shape[0])


class Evidence(NamedTuple):
    target: Target
    view: View
    references: tuple[Reference, Reference]  # the nearer first; a single one stands twice
    colours: Colours
    planes: Pixels  # (side, side, PLANES) bytes
    pictures: Pixels  # (2, side, side, 3) bytes, of the references
    cues: Pixels  # (CUES,): how near each reference is, and whether there are two

    @property
    def inputs(self) -> tuple[Pixels, Pixels, Pixels]:
        return self.planes, self.pictures, self.cues


def gather(target: Target, references: Sequence[Reference]) -> Evidence:
    references = sorted(references, key=lambda one: abs(one.shot.frame - target.frame))
    view = View.around(target.box, references[0].view.width, ZOOM)
    picture, scene = view.picture(target.image), Scene(target.image, target.box)
    told = [_told(picture, view, scene, reference) for reference in references]
    known = [one.colours for one in references if one.colours is not None]
    colours = Colours.joined(known or [Colours.of(picture, references[0].mask)])
    frame, box = view.inside(target.bounds), view.inside(target.box) * target.drawn
    extents = [(255 * extent).astype(np.uint8) for extent in (frame, box)]
    ends = references[0], references[-1]
    nearness = [1 / max(abs(one.shot.frame - target.frame), 1) for one in ends]
    return Evidence(
        target,
        view,
        ends,
        colours,
        cv2.merge([picture, *extents, colours.vote(picture), *told[0], *told[-1]]),
        np.stack([picture if one.picture is None else one.picture for one in ends]),
        np.array([*nearness, len(references) - 1], np.float32),
    )


def mismatch(picture: Pixels, other: Pixels, scale: Pixels = _MISMATCH) -> Pixels:
    red, green, blue = cv2.split(cv2.absdiff(picture, other))
    return cv2.LUT(cv2.max(cv2.max(red, green), blue), scale)


def _told(picture: Pixels, view: View, scene: Scene, reference: Reference) -> list[Pixels]:
    mask, shot = reference.mask, reference.shot
    if reference.picture is None or shot.image is None:
        unknown = np.full_like(mask, _UNKNOWN)
        return [mask, mask, unknown, 0 * mask, unknown]
    ways = flow(grey(picture), grey(reference.picture))
    places = cells(view.width, view.height) + ways
    wrong = mismatch(picture, warped(reference.picture, places))
    distance = cv2.magnitude(*cv2.split(ways))
    motion = cv2.convertScaleAbs(cv2.sqrt(distance), alpha=500 / view.width**0.5)
    # What differs from the background that the reference shows there is likely the object.
    behind = view.moved(scene.motion(shot.image, shot))
    novelty = mismatch(picture, behind.picture(shot.image), _NOVELTY)
    vote = (_UNKNOWN + novelty * ~shot.mask(behind) * 0.49).astype(np.uint8)
    return [mask, warped(mask, places), wrong, motion, vote]
