"""Keyframes that come in a request. Registered models import these names, so they must stay."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from masktween.formats.document import check_sound, check_unique, clip_of
from masktween.labels import Clip, Mask


class Record(NamedTuple):
    place: str  # for messages
    mask: Mask


def checked_clip(records: Iterable[Record]) -> Clip:
    clip = clip_of(replace(mask, place=place) for place, mask in records)
    check_sound(clip.masks + clip.ignored)
    check_unique(clip.masks)
    return clip
