"""Link objects that came without ids into tracks, by where their boxes are."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from masktween.labels.clip import Boxed, Key
from masktween.labels.geometry import Box, Pixels

# A distance of 1 is a shift by the object's own size, or a size that differs by a factor of e.
_NEAR, _DRIFT, _FAR = 1.0, 0.25, 4.0  # the widest link: at least, more for each frame, at most
_INSTEAD = 0.4  # the widest to a track whose own object there it would replace
_MARGIN = 0.3  # a second choice that is no further off than this makes a link doubtful
_LONG = 2.0  # so does its own distance
_UNSEEN_COST, _MEMORY = 0.1, 30  # for each labelled frame that a track was not on, up to so many


class Links(NamedTuple):
    tracks: list[str]  # for each object, in the order given
    doubts: list[str]


def link(objects: Sequence[Boxed], replaceable: Collection[Key] = ()) -> Links:
    """Objects without a track join one of their class that has none there, or start one.

    >>> at = lambda frame, x: Boxed(frame, "", "car", Box(x, 0, 10, 10))
    >>> link([at(0, 0), at(0, 50), at(5, 53), at(5, 4)]).tracks
    ['m1', 'm2', 'm2', 'm1']
    """
    links = Links([one.track for one in objects], [])
    taken = set(links.tracks)
    names = (name for number in count(1) if (name := f"m{number}") not in taken)
    reaches = dict.fromkeys((one[:2] for one in objects), -1.0) | dict.fromkeys(
        replaceable, _INSTEAD
    )
    classes = defaultdict(list)
    for at in sorted(range(len(objects)), key=lambda at: objects[at].frame):
        classes[objects[at].category].append(at)
    for places in classes.values():
        _link_class(objects, places, reaches, names, links)
    return links


def _link_class(
    objects: Sequence[Boxed],
    places: list[int],
    reaches: dict[Key, float],
    names: Iterator[str],
    links: Links,
) -> None:
    named: dict[str, list[Boxed]] = defaultdict(list)
    loose: dict[int, list[int]] = defaultdict(list)
    for at in places:
        if objects[at].track:
            named[objects[at].track].append(objects[at])
        else:
            loose[objects[at].frame].append(at)
    recent: dict[str, tuple[int, list[Boxed]]] = {}  # with the turn at which each was last seen
    for turn, (frame, own) in enumerate(loose.items()):
        recent = {track: seen for track, seen in recent.items() if turn - seen[0] <= _MEMORY}
        options = [
            _Option(track, _expected(seen, frame), reach, 0)
            for track, seen in named.items()
            if (reach := reaches.get((frame, track), _NEAR)) > 0
        ]
        for track, (last, seen) in recent.items():
            reach = min(_NEAR + _DRIFT * (frame - seen[-1].frame), _FAR)
            cost = min(_UNSEEN_COST * (turn - last - 1), _NEAR)
            options.append(_Option(track, _expected(seen, frame), reach, cost))
        chosen = _chosen([objects[at] for at in own], options, links.doubts)
        for place, at in enumerate(own):
            track = links.tracks[at] = chosen.get(place) or next(names)
            if track not in named:
                recent[track] = turn, [*recent.get(track, (0, []))[1][-1:], objects[at]]


class _Option(NamedTuple):
    track: str
    box: Box
    reach: float
    cost: float


def _expected(seen: Sequence[Boxed], frame: int) -> Box:
    later = min(max(bisect_left(seen, frame, key=lambda one: one.frame), 1), len(seen) - 1)
    first, last = seen[max(later - 1, 0)], seen[later]
    if first.frame == last.frame:
        return first.box
    share = min(max((frame - first.frame) / (last.frame - first.frame), -1), 2)
    box, near = first.box.towards(last.box, share), (first if share < 0.5 else last).box
    if 0 <= share <= 1:
        return box
    return Box(box.x + (box.w - near.w) / 2, box.y + (box.h - near.h) / 2, near.w, near.h)


def _chosen(objects: list[Boxed], options: list[_Option], doubts: list[str]) -> dict[int, str]:
    if not options:
        return {}
    costs = distances([one.box for one in objects], [option.box for option in options])
    costs += [option.cost for option in options]
    costs[costs > [option.reach for option in options]] = _FAR + _MARGIN
    pairs = paired(costs, _FAR)
    for row, column in pairs.items():
        # What it would cost to give this track's place to another, whose own object swaps too.
        extra = costs[row] - costs[row, column]
        for other_row, other in pairs.items():
            extra[other] += costs[other_row, column] - costs[other_row, other]
        extra[column] = np.inf
        frame, _, category, box = objects[row]
        told = f"frame {frame}: the {category} at {box.x:.0f},{box.y:.0f} is taken for "
        if extra.min() < _MARGIN and costs[row, extra.argmin()] <= _FAR:
            doubts.append(
                f"{told}{options[column].track}, but may be {options[extra.argmin()].track}"
            )
        elif costs[row, column] > _LONG:
            doubts.append(f"{told}{options[column].track}, but may be another")
    return {row: options[column].track for row, column in pairs.items()}


def distances(boxes: Sequence[Box], others: Sequence[Box]) -> Pixels:
    ours, theirs = np.array(boxes, float)[:, None], np.array(others, float)[None]
    sides, other_sides = (one[..., 2:].clip(1) for one in (ours, theirs))
    shift = (ours[..., :2] + sides / 2 - theirs[..., :2] - other_sides / 2) / np.sqrt(
        sides * other_sides
    )
    found: Pixels = np.linalg.norm(shift, axis=-1) + abs(np.log(sides / other_sides)).mean(axis=-1)
    return found


def paired(costs: Pixels, most: float) -> dict[int, int]:
    """The cheapest choice of a column for each row, less the pairs that cost more than `most`."""
    from scipy.optimize import linear_sum_assignment  # slow to import, and seldom needed

    rows, columns = linear_sum_assignment(np.minimum(costs, most + _MARGIN))
    pairs = zip(rows.tolist(), columns.tolist(), strict=True)
    return {row: column for row, column in pairs if costs[row, column] <= most}
