import zipfile

import mlflow
import pytest
from mlflow.exceptions import MlflowException

from masktween import api
from masktween.datasets.loading import read_clip
from masktween.formats import boxes_csv
from masktween.registry.messages import request_of
from masktween.registry.packaging import save_model


@pytest.fixture(scope="module")
def packaged(speck, tmp_path_factory):
    save_model(speck, folder := tmp_path_factory.mktemp("mlflow") / "model")
    return folder


@pytest.fixture
def request_for(sample):
    frames = sorted((sample / "video" / "training" / "image_02" / "test-00").iterdir())
    images, demo = {int(path.stem): path.read_bytes() for path in frames}, sample / "demo"
    boxes = boxes_csv.read(demo / "boxes.csv")
    return request_of(images, read_clip(demo / "keyframes.txt"), boxes).model_dump()


def test_the_model_has_a_signature_its_wheel_and_no_pickle(packaged):
    signature = mlflow.models.Model.load(packaged).signature
    assert "keyframes" in str(signature.inputs)
    assert "confidence" in str(signature.outputs)
    wheel = (packaged / "requirements.txt").read_text().split()
    (wheel,) = [line for line in wheel if line.endswith(".whl")]
    names = zipfile.ZipFile(packaged / wheel).namelist()
    assert {"masktween/components/gate.py", "masktween/recipes/catalog.yaml"} <= set(names)
    assert (packaged / "artifacts" / "model" / "weights.safetensors").is_file()
    assert not {path.suffix for path in packaged.rglob("*")} & {".pkl", ".pt", ".pth", ".ckpt"}


def test_pyfunc_gives_the_masks_of_fill(packaged, speck, sample, request_for, tmp_path):
    (answer,) = mlflow.pyfunc.load_model(str(packaged)).predict([request_for])
    filled = api.fill(
        sample / "video" / "training" / "image_02" / "test-00",
        sample / "demo" / "keyframes.txt",
        tmp_path / "out.txt",
        boxes=sample / "demo" / "boxes.csv",
        model=speck,
    ).filled
    assert len(filled) > 30
    assert [(m.frame, m.id, m.counts, m.model) for m in answer.masks] == [
        (m.frame, m.track, m.rle.counts, m.origin) for m in filled
    ]


def test_a_broken_keyframe_is_the_callers_error(packaged, request_for):
    request_for["keyframes"][2]["counts"] = "44"
    with pytest.raises(MlflowException, match=r"keyframes\[2\]") as raised:
        mlflow.pyfunc.load_model(str(packaged)).predict([request_for])
    assert raised.value.get_http_status_code() == 400
