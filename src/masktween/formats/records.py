"""What every label reader yields, and the checks that they share."""

from collections.abc import Iterable
from typing import NamedTuple

from masktween.errors import InputError
from masktween.labels import Clip, Mask

IGNORE = "ignore"


class Record(NamedTuple):
    place: str  # the file and line, for messages
    mask: Mask


def checked_clip(records: Iterable[Record]) -> Clip:
    masks: list[Mask] = []
    ignored: list[Mask] = []
    places: dict[tuple[int, str], str] = {}
    for place, mask in records:
        try:
            mask.rle.runs()
        except ValueError as error:
            raise InputError(f"{place}: the mask is broken: {error}") from error
        if mask.category == IGNORE:
            ignored.append(mask)
            continue
        if mask.key in places:
            raise InputError(
                f"{place}: id {mask.track} is in frame {mask.frame} twice; see {places[mask.key]}"
            )
        places[mask.key] = place
        masks.append(mask)
    return Clip(tuple(masks), tuple(ignored))
