"""A person's word that filled masks are good as they are."""

import re
from collections.abc import Sequence
from dataclasses import replace

from masktween.errors import InputError
from masktween.labels import Clip

_CHOICE = re.compile(r"(?s)(?:(.+?)/)?([0-9]{1,18})(?:-([0-9]{1,18}))?(?::(.+))?")


def accepted(clips: Sequence[Clip], choices: Sequence[str]) -> list[Clip]:
    """Each choice is `[CLIP/]FRAME[-FRAME][:ID]`."""
    found = list(clips)
    for choice in choices:
        parts = _CHOICE.fullmatch(choice.strip())
        if not parts or (len(clips) > 1 and not parts[1]):
            raise InputError(
                f"accept {choice}: expected {'CLIP/' * (len(clips) > 1)}12, 12-15 or 12:ID"
            )
        name, first, last, track = parts.groups()
        frames, count = range(int(first), int(last or first) + 1), 0
        for at, clip in enumerate(found):
            if name in (None, clip.name):
                on_frames = (m for m in clip.masks if m.frame in frames and not m.is_manual)
                keys = {mask.key for mask in on_frames if track in (None, mask.track)}
                masks = (replace(m, is_accepted=True) if m.key in keys else m for m in clip.masks)
                found[at], count = replace(clip, masks=tuple(masks)), count + len(keys)
        if not count:
            raise InputError(f"accept {choice}: the labels have no filled mask there")
    return found
