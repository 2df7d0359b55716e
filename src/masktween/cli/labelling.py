"""Commands for labelling teams."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def fill(
    frames: Annotated[Path, Argument(help="A folder of numbered images.")],
    masks: Annotated[Path, Option(help="The keyframes: KITTI MOTS text, or a folder of its PNGs.")],
    out: Annotated[Path, Option(help="A .txt file for the keyframes and the filled masks.")],
    boxes: Annotated[
        Path | None, Option(help="A CSV of frame,id,x,y,w,h. Only these are filled.")
    ] = None,
    extend: Annotated[
        int, Option(help="Follow each track up to this many frames beyond its first and last mask.")
    ] = 0,
    model: Annotated[
        str, Option(help="default, interpolate, sam2, a folder, or models:/NAME@champion.")
    ] = "default",
    workdir: Annotated[Path, Option(help="Where `run` keeps the registry.")] = Path("runs"),
) -> None:
    """Fill in the masks between a clip's keyframes.

    The default model's weights are for non-commercial use.
    """
    from masktween import api

    done = api.fill(frames, masks, out, boxes=boxes, extend=extend, model=model, workdir=workdir)
    by = f" with {done.filled[0].origin}" if done.filled else ""
    print(f"Filled {len(done.filled):,} masks{by}, kept {len(done.keyframes.masks):,}: {out}")
    for what, count in done.passed_over.items():
        print(f"  {count:,} {what}")


def score(
    predicted: Annotated[Path, Argument(help="The masks to score.")],
    truth: Annotated[Path, Option(help="The true masks.")],
    skip: Annotated[Path | None, Option(help="Keyframes, which are not scored.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Measure J (overlap) and F (contour accuracy), in percent."""
    from masktween import api

    found = api.score(predicted, truth, skip=skip)
    if as_json:
        print(json.dumps({key: round(value, 4) for key, value in found._asdict().items()}))
    else:
        print(
            f"J {found.J:.2f}  F {found.F:.2f}  on {found.masks:,} masks, {found.missing:,} missing"
        )
