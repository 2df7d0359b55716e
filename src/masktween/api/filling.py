"""Fill the gaps between a clip's keyframes."""

from os import PathLike
from pathlib import Path

from masktween.api.extras import require_extra
from masktween.errors import InputError
from masktween.filling import Filling, fill_clip
from masktween.formats import boxes_csv, check_writable, read_labels, write_labels
from masktween.formats.frames import Frames
from masktween.models.filler import Filler
from masktween.models.folder import load_filler
from masktween.models.interpolate import Interpolator
from masktween.models.tween.settings import SHIPPED

AnyPath = str | PathLike[str]


def load_model(model: AnyPath = "default", workdir: AnyPath = "runs") -> Filler:
    """`default`, `interpolate`, `sam2`, a model folder, or an MLflow URI.

    A URI is looked up at MLFLOW_TRACKING_URI, or else in the registry under `workdir`.
    """
    if model == "default":
        return load_filler(SHIPPED)
    if model == "interpolate":
        return Interpolator()
    if model == "sam2":
        require_extra("sam2", "--model sam2", "transformers")
        from masktween.models.sam2 import Sam2Filler

        return Sam2Filler()
    name = str(model)
    in_registry = name.startswith(("models:/", "runs:/"))
    if not in_registry and not Path(name).is_dir():
        raise InputError(
            f"unknown model {name!r}; give default, interpolate, sam2, a model folder, "
            "or an MLflow URI such as models:/masktween-refiner@champion"
        )
    if not in_registry:
        return load_filler(Path(name))
    require_extra("platform", "an MLflow URI", "mlflow")
    from masktween.registry.client import Registry

    with (
        Registry.opened(Path(workdir), create=False) as registry,
        registry.model_folder(name) as folder,
    ):
        return load_filler(folder)


def fill(
    frames: AnyPath,
    masks: AnyPath,
    out: AnyPath,
    *,
    boxes: AnyPath | None = None,
    extend: int = 0,
    model: AnyPath | Filler = "default",
    workdir: AnyPath = "runs",
) -> Filling:
    """Write the keyframes in `masks`, unchanged, and the filled masks to `out`.

    `extend` follows each track up to that many frames beyond its first and last keyframes.
    `model` is a name for `load_model`, or what that returned.
    """
    target = Path(out)
    check_writable(target)
    for given in map(Path, filter(None, (masks, boxes))):
        if target.exists() and given.exists() and target.samefile(given):
            raise InputError(
                f"{target}: this is an input, and would be overwritten; name a new file"
            )
    clip, images = read_labels(Path(masks)), Frames.open(Path(frames))
    drawn = None if boxes is None else boxes_csv.read(Path(boxes))
    filler = load_model(model, workdir) if isinstance(model, str | PathLike) else model
    filling = fill_clip(filler, images, clip, drawn, extend)
    write_labels(target, filling.clip)
    return filling
