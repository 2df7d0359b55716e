"""`score` against vos-benchmark and `convert` against Datumaro, as whole commands.

python -m benchmarks.tools DATA PYTHON

DATA holds davis/ and kitti_mots/. PYTHON has tests/integration/peers.txt installed.
"""

import shutil
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from benchmarks.measure import measure
from masktween import api
from masktween.datasets.loading import load, read_clip
from masktween.datasets.saving import write_clip

OURS = [sys.executable, "-m", "masktween"]
TURNS = 2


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
    forms = {"coco": "coco_instances", "cvat-images": "cvat", "mots-datumaro": "mots"}
    files = {
        "coco": "annotations/instances_default.json",
        "cvat-images": "default.xml",
        "mots-datumaro": "default",
    }
    for form, file in files.items():
        api.convert(labels, scratch / form / file, format=form)
    # Datumaro insists on these, though it opens none.
    for images in scratch / "coco" / "images" / "default", scratch / "cvat-images" / "images":
        images.mkdir(parents=True)
        for frame in range(max(mask.frame for mask in read_clip(labels).masks) + 1):
            (images / f"frame_{frame:06}.png").touch()
    for source, target in (
        ("coco", "cvat-images"),
        ("cvat-images", "coco"),
        ("mots-datumaro", "coco"),
        ("coco", "mots-datumaro"),
    ):
        out = scratch / "out"
        ours = (
            "convert",
            scratch / source / files[source],
            "--out",
            out / files[target],
            "--format",
            target,
        )
        code = (
            f"import datumaro as d; d.Dataset.import_from('{scratch / source}', '{forms[source]}')"
        )
        exporter = forms[target] + "_png" * (target == "mots-datumaro")
        code += f".export('{out}', '{exporter}')"
        race(f"convert, {source} to {target}", [*OURS, *ours], [python, "-c", code], out)


if __name__ == "__main__":
    data, python = Path(sys.argv[1]), sys.argv[2]
    cars = data / "kitti_mots" / "instances_txt" / "0010.txt"
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        scoring("DAVIS", load(data / "davis").clips, python, scratch)
        scoring("KITTI", [read_clip(cars.with_stem(n)) for n in ("0012", "0014")], python, scratch)
        converting(cars, python, scratch)
