"""Commands for labelling teams."""

import json
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from masktween.cli.options import Extend, Model, Unboxed, Workdir, tell

_Frames = Annotated[
    Path, Argument(help="A video, a folder of numbered images, or a folder of such clips.")
]
_Masks = Annotated[Path, Option(help="The keyframes, in any supported format; or a data set.")]
_Boxes = Annotated[
    Path | None,
    Option(help="A CSV of frame,id,x,y,w,h, or labels with boxes. Only these are filled."),
]
_Out = Annotated[Path, Option(help="A .txt, .json, .xml or .zip file, or a folder.")]
_Format = Annotated[
    str | None,
    Option(
        help="mots, mots-png, mots-datumaro, davis, coco, youtube-vis, cvat-images, cvat-video or "
        "labelme. Default: the input's, where it fits the suffix."
    ),
]
_Previous = Annotated[
    Path | None, Option(help="The output that these labels were corrected from, in another tool.")
]
_Offset = Annotated[
    int | None, Option(help="Add this to a label's frame number to find its frame.")
]
_Scale = Annotated[
    float | None, Option(help="The frames' rate over the rate that labels counted at.")
]
_Order = Annotated[
    Literal["text", "number"] | None,
    Option(help="Labels count the folder's files, sorted in this way."),
]


def fill(
    frames: _Frames,
    masks: _Masks,
    out: _Out,
    boxes: _Boxes = None,
    unboxed: Unboxed = False,
    extend: Extend = 0,
    model: Model = "default",
    workdir: Workdir = Path("runs"),
    format: _Format = None,
    only_new: Annotated[
        bool, Option("--only-new", help="Write only the new masks, to append to a task.")
    ] = False,
    previous: _Previous = None,
    accept: Annotated[
        list[str] | None,
        Option(metavar="[CLIP/]FRAME[-FRAME][:ID]", help="Filled masks that stay as they are."),
    ] = None,
    fresh: Annotated[
        bool, Option("--fresh", help="Fill every gap again, also where masks were deleted.")
    ] = False,
    review: Annotated[
        Path | None, Option(help="A folder for a page that shows the result.")
    ] = None,
    overlay: Annotated[Path | None, Option(help="An .mp4 file that shows the result.")] = None,
    offset: _Offset = None,
    scale: _Scale = None,
    order: _Order = None,
) -> None:
    """Fill in the masks between keyframes.

    The default model's weights are for non-commercial use.
    """
    given: dict[str, Any] = locals() | {"accept": accept or ()}
    from masktween import api

    done = api.fill(**given)
    by = f" with {done.filled[0].origin}" if done.filled else ""
    drawn = sum(len(one.keyframes.masks) for one in done.clips.values())
    where = f" in {len(done.clips):,} clips" if len(done.clips) > 1 else ""
    print(f"Filled {len(done.filled):,} masks{by}{where}, kept {drawn:,}: {out}")
    kept = [mask for one in done.clips.values() for mask in one.kept]
    counts = {
        "masks of an earlier fill stay, as their keyframes did": sum(
            not m.is_accepted for m in kept
        ),
        "accepted masks stay": sum(mask.is_accepted for mask in kept),
        **done.passed_over,
    }
    tell([*(f"{count:,} {what}" for what, count in counts.items() if count), *done.notes])


def propose(
    frames: Annotated[Path, Argument(help="A video, or a folder of numbered images.")],
    model: Annotated[str, Option(help="A VisTR model: a folder, or models:/NAME@champion.")],
    out: _Out,
    min_score: Annotated[float, Option(help="Leave out tracks that score less.")] = 0.5,
    format: _Format = None,
    workdir: Workdir = Path("runs"),
) -> None:
    """Find and segment objects through a video, with nothing drawn."""
    given = dict(locals())
    from masktween import api

    done = api.propose(**given)
    print(f"Proposed {len(done.clip.tracks()):,} tracks of {len(done.clip.masks):,} masks: {out}")
    tell(done.notes)


def estimate(
    frames: _Frames,
    masks: _Masks,
    boxes: _Boxes = None,
    target: Annotated[
        float | None, Option(help="A J in percent; find the widest spacing that holds it.")
    ] = None,
    model: Model = "default",
    workdir: Workdir = Path("runs"),
    offset: _Offset = None,
    scale: _Scale = None,
    order: _Order = None,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Estimate how good `fill` is on this footage, by hiding its keyframes in turn."""
    given = {name: value for name, value in locals().items() if name != "as_json"}
    from dataclasses import asdict

    from masktween import api

    found = api.estimate(**given)
    if as_json:
        print(json.dumps(asdict(found)))
        return
    for name, one in ("J", found.J), ("F", found.F):
        print(f"{name} {one.expected:.1f} (90% interval {one.lower:.1f} to {one.upper:.1f})")
    print(
        f"with keyframes {found.spacing:.0f} frames apart, from {found.trials:,} hidden keyframes."
    )
    if target is not None:
        wide = (
            "every frame drawn" if found.widest == 1 else f"a keyframe every {found.widest} frames"
        )
        further = "; wider gaps were not tried" if found.is_beyond else ""
        print(f"A J of {target:g} needs {wide}{further}.")


def score(
    predicted: Annotated[Path, Argument(help="The masks to score.")],
    truth: Annotated[Path, Option(help="The true masks.")],
    skip: Annotated[Path | None, Option(help="Keyframes, which are not scored.")] = None,
    davis: Annotated[
        bool, Option("--davis", help="On whole frames, as DAVIS's benchmark does.")
    ] = False,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Measure J (overlap) and F (contour accuracy), in percent."""
    from masktween import api

    found = api.score(predicted, truth, skip=skip, davis=davis)
    if as_json:
        print(json.dumps({key: round(value, 4) for key, value in found._asdict().items()}))
    else:
        print(
            f"J {found.J:.2f}  F {found.F:.2f}  on {found.masks:,} masks, {found.missing:,} missing"
        )


def convert(
    labels: Annotated[Path, Argument(help="In any supported format; or a data set.")],
    out: _Out,
    format: _Format = None,
    frames: Annotated[Path | None, Option(help="The frames, for their names and size.")] = None,
    previous: _Previous = None,
) -> None:
    """Write labels in another format."""
    from masktween import api

    notes = api.convert(labels, out, format=format, frames=frames, previous=previous)
    print(f"Wrote {out}")
    tell(notes)
