"""Fill a whole bucket of clips, by the filling DAG."""

from pathlib import Path

from masktween.api.models import AnyPath
from masktween.errors import InputError
from masktween.extras import require_extra
from masktween.formats.stored import read_stored
from masktween.steps.batch.records import Batch, BatchReport
from masktween.storage import store_at

_MAX_SHARDS = 1000


def fill_all(
    frames: AnyPath,
    masks: AnyPath,
    out: AnyPath,
    *,
    boxes: AnyPath | None = None,
    unboxed: bool = False,
    extend: int = 0,
    model: AnyPath = "default",
    shards: int = 2,
    workdir: AnyPath = "runs",
) -> BatchReport:
    """Each place is a folder or s3://BUCKET/PREFIX, with an entry for each clip under its name."""
    require_extra("platform", "fill-all", "kfp", "boto3")
    from masktween.pipelines.fill import filling_pipeline
    from masktween.pipelines.local import run_locally
    from masktween.pipelines.parts import Site

    places = {"frames": frames, "masks": masks, "out": out} | ({"boxes": boxes} if boxes else {})
    given = {name: store_at(str(place)).address for name, place in places.items()}
    batch = Batch(**given, model=str(model), extend=extend, unboxed=unboxed)
    folder = Path(workdir).resolve()
    pipeline = filling_pipeline(Site(str(folder)))
    (report,) = run_locally(pipeline, folder, **parameters(batch, shards)).values()
    return read_stored(report, BatchReport)


def parameters(batch: Batch, shards: int) -> dict[str, object]:
    if not 0 < shards <= _MAX_SHARDS or batch.extend < 0:
        raise InputError(f"shards is from 1 to {_MAX_SHARDS:,}, and extend is from 0")
    return {"batch": batch.model_dump_json(), "shards": shards}
