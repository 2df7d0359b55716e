"""The review page. Its data lies in scripts, since a page on disk may not fetch anything else."""

import json
import re
import shutil
from collections.abc import Iterator, Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any

from PIL import Image

from masktween.datasets.alignment import Aligned
from masktween.filling.suggesting import suggest
from masktween.labels import Mask, by_frame
from masktween.reports import render
from masktween.reports.review.pictures import colour_of, resized, shown_frames, within
from masktween.storage import listing
from masktween.threads import interleaved

_MARKER = "masktween-review"
_OWN = re.compile(r"index\.html|review\.(js|css)|clip-[0-9]+(/(clip\.js|[0-9]+\.(js|jpg)))?")
_FRAMES_A_CHUNK, _LONGEST, _SUGGESTED = 50, 1920, 30
_DRAWN, _ACCEPTED = -1, -2  # in place of a confidence


def is_review(folder: Path) -> bool:
    """Or empty: whether nothing but a review would be lost with it."""
    if not folder.is_dir():
        return False
    names = (
        path.relative_to(folder).as_posix()
        for path in folder.rglob("*")
        if path.name != ".DS_Store"
    )
    index = folder / "index.html"
    is_ours = index.is_file() and _MARKER.encode() in index.read_bytes()
    return all(map(_OWN.fullmatch, names)) and (is_ours or not listing(folder))


def write_pages(clips: Sequence[Aligned], folder: Path) -> None:
    folder.mkdir()
    for name in "review.js", "review.css":
        (folder / name).write_bytes(files(__package__).joinpath(name).read_bytes())
    for number, ready in enumerate(clips):
        _write_clip(ready, folder / f"clip-{number}", len(clips) > 1)
    render(
        "review/review", folder / "index.html", clips=[r.clip.name for r in clips], marker=_MARKER
    )


def _write_clip(ready: Aligned, folder: Path, is_among_others: bool) -> None:
    folder.mkdir()
    frames, masks, tracks = shown_frames(ready), by_frame(ready.clip.masks), ready.clip.tracks()
    places = {frame: place for place, frame in enumerate(frames)}
    ranks = {track: rank for rank, track in enumerate(tracks)}
    labelled = {time: number for number, time in ready.times.items()}
    shown = {track: [mask for mask in own if mask.frame in places] for track, own in tracks.items()}
    clip = {
        "prefix": f"{ready.clip.name}/" if is_among_others else "",
        "frames": [labelled.get(frame, frame) for frame in frames],
        "chunk": _FRAMES_A_CHUNK,
        "rate": float(ready.frames.video.rate) if ready.frames.video else 10,
        "tracks": [
            {
                "id": track,
                "category": tracks[track][0].category,
                "colour": colour_of(ranks[track]),
                "places": [places[mask.frame] for mask in own],
                "levels": [_level(mask) for mask in own],
            }
            for track, own in shown.items()
        ],
        "next": [
            {
                "place": places[one.frame],
                "gain": round(one.gain, 2),
                "tracks": [ranks[t] for t in one.tracks],
            }
            for one in suggest(ready.clip, _SUGGESTED)
            if one.frame in places
        ],
    }
    _write_script(folder / "clip.js", "showClip", clip)
    for number, start in enumerate(range(0, len(frames), _FRAMES_A_CHUNK)):
        chunk = [
            [[ranks[m.track], _level(m), *m.rle.size, m.rle.counts] for m in masks.get(frame, ())]
            for frame in frames[start : start + _FRAMES_A_CHUNK]
        ]
        _write_script(folder / f"{number}.js", "takeMasks", number, chunk)
    for _ in interleaved(_saved(ready, frame, folder / f"{places[frame]}.jpg") for frame in frames):
        pass
    ready.frames.forget()


def _level(mask: Mask) -> int:
    return (
        _DRAWN
        if mask.is_manual
        else _ACCEPTED
        if mask.is_accepted
        else round(100 * mask.confidence)
    )


def _write_script(path: Path, function: str, *arguments: Any) -> None:
    text = json.dumps(arguments, separators=(",", ":"))
    path.write_text(f"{function}(...{text});\n", encoding="ascii")


def _saved(ready: Aligned, frame: int, path: Path) -> Iterator[None]:
    source, size = ready.frames.sources[frame], ready.frames.size(frame)
    if (
        isinstance(source, Path)
        and source.suffix.lower() in (".jpg", ".jpeg")
        and max(size) <= _LONGEST
    ):
        shutil.copyfile(source, path)
    else:
        Image.fromarray(resized(ready.frames.read(frame), within(size, _LONGEST))).save(
            path, quality=85
        )
    yield
