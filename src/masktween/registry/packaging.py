"""A model folder as an MLflow model that brings its own code."""

import shutil
import tempfile
from importlib import metadata
from pathlib import Path

import mlflow
from wheel.wheelfile import WheelFile

from masktween.storage import files_under

_PACKAGE = Path(__file__).parents[1]


def build_wheel(folder: Path) -> Path:
    """Of the very code that is running, so it needs no checkout, build backend or network."""
    installed = metadata.distribution("masktween")
    stem = f"masktween-{installed.version}"
    path = folder / f"{stem}-py3-none-any.whl"
    folder.mkdir(parents=True, exist_ok=True)
    with WheelFile(str(path), "w") as wheel:
        for file in files_under(_PACKAGE):
            wheel.write(str(file), file.relative_to(_PACKAGE.parent).as_posix())
        texts = {
            "METADATA": installed.read_text("METADATA") or installed.read_text("PKG-INFO"),
            "entry_points.txt": installed.read_text("entry_points.txt"),
            "licenses/LICENSE": installed.read_text("licenses/LICENSE"),
            "WHEEL": "Wheel-Version: 1.0\nGenerator: masktween\nRoot-Is-Purelib: true\n"
            "Tag: py3-none-any\n",
        }
        for name, text in texts.items():
            wheel.writestr(f"{stem}.dist-info/{name}", text or "")
    return path


def save_model(model: Path, out: Path, pyfunc: str = "served.py") -> None:
    with tempfile.TemporaryDirectory() as scratch:
        wheel = build_wheel(Path(scratch, "wheels"))
        mlflow.pyfunc.save_model(
            str(out),
            python_model=str(Path(__file__).with_name(pyfunc)),
            artifacts={"model": str(shutil.copytree(model, Path(scratch, "model")))},
            pip_requirements=[f"wheels/{wheel.name}", f"mlflow=={mlflow.__version__}"],
        )
        shutil.move(wheel.parent, out)
