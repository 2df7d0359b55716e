"""The project's own JSON files, each described by a Pydantic model."""

from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from masktween.errors import InputError
from masktween.formats.text import read_text
from masktween.settings import explained
from masktween.storage import write_text

Stored = TypeVar("Stored", bound=BaseModel)


def read_stored(path: Path, kind: type[Stored]) -> Stored:
    try:
        return kind.model_validate_json(read_text(path))
    except ValidationError as error:
        raise InputError(
            f"{path}: damaged, or written by a later masktween ({explained(error)})"
        ) from error


def write_stored(path: Path, content: BaseModel) -> None:
    write_text(path, content.model_dump_json(indent=2) + "\n")
