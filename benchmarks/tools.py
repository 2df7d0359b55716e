"""`score` against vos-benchmark and `convert` against Datumaro, as whole commands.

python -m benchmarks.tools DATA PYTHON

DATA holds davis/ and kitti_mots/. PYTHON has tests/integration/peers.txt installed.
"""

import shutil
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from benchmarks.measure import measure
from masktween import api
from masktween.datasets.loading import load, read_clip
from masktween.datasets.saving import write_clip

OURS = [sys.executable, "-m", "masktween"]
TURNS = 3


class Form(NamedTuple):
    file: str
    theirs: str  # Datumaro's name for it


FORMS = {
    "coco": Form("annotations/instances_default.json", "coco_instances"),
    "cvat-images": Form("default.xml", "cvat"),
    "mots-datumaro": Form("default", "mots"),
}


def race(name: str, ours: list, theirs: list, out: Path) -> None:
    times = []
    for command in [ours, theirs] * TURNS:
        shutil.rmtree(out, ignore_errors=True)
        status, seconds, gigabytes = measure(list(map(str, command)), quiet=True)
        assert status == 0
        times.append((seconds, gigabytes))
    (own, memory), (other, _) = min(times[::2]), min(times[1::2])
    print(
        f"| {name} | {own:.1f} s | {memory:.2f} GB | {other / own:.1f} times as fast |", flush=True
    )


def scoring(name: str, clips: list, python: str, scratch: Path) -> None:
    """Each mask is scored against that of its track on the frame before."""
    for number, clip in enumerate(clips):
        late = clip.renumbered(lambda frame: frame + 1)
        for side, own in ("true", clip), ("ours", late):
            frames = range(max(mask.frame for mask in clip.masks) + 1)
            listing = clip.listing._replace(
                names={n: f"{n:05}.jpg" for n in frames}, size=clip.masks[0].rle.size
            )
            ids = {track: (str(at), "object") for at, track in enumerate(clip.tracks(), 1)}
            plain = replace(own.renamed(ids), listing=listing, ignored=())
            write_clip(scratch / name / side / str(number), plain, "davis")
    true, ours = (scratch / name / side for side in ("true", "ours"))
    for ledger in (scratch / name).glob("*/*.provenance"):
        ledger.unlink()
    code = f"from vos_benchmark.benchmark import benchmark; benchmark(['{true}'], ['{ours}'])"
    race(
        f"score, {name}",
        [*OURS, "score", ours, "--truth", true, "--davis"],
        [python, "-c", code],
        scratch / "none",
    )


def converting(labels: Path, python: str, scratch: Path) -> None:
    for name, form in FORMS.items():
        api.convert(labels, scratch / name / form.file, format=name)
    # Datumaro insists on these, though it opens none.
    for folder in "coco/images/default", "cvat-images/images":
        (images := scratch / folder).mkdir(parents=True)
        for frame in range(max(mask.frame for mask in read_clip(labels).masks) + 1):
            (images / f"frame_{frame:06}.png").touch()
    for source, target in (
        ("coco", "cvat-images"),
        ("cvat-images", "coco"),
        ("mots-datumaro", "coco"),
    ):
        given, out, read, written = scratch / source, scratch / "out", FORMS[source], FORMS[target]
        ours = "convert", given / read.file, "--out", out / written.file, "--format", target
        code = (
            "import datumaro, logging; logging.disable(); "
            f"datumaro.Dataset.import_from('{given}', '{read.theirs}')"
            f".export('{out}', '{written.theirs}')"
        )
        race(f"convert, {source} to {target}", [*OURS, *ours], [python, "-c", code], out)


if __name__ == "__main__":
    data, python = Path(sys.argv[1]), sys.argv[2]
    cars = data / "kitti_mots" / "instances_txt" / "0010.txt"
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        scoring("DAVIS", load(data / "davis").clips, python, scratch)
        scoring("KITTI", [read_clip(cars.with_stem(n)) for n in ("0012", "0014")], python, scratch)
        converting(cars, python, scratch)
