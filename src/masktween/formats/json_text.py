"""Other tools' JSON files. The parser refuses nesting deeper than 200."""

from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, Field, ValidationError
from pydantic_core import PydanticSerializationError, from_json, to_json

from masktween.errors import InputError
from masktween.formats.text import read_text
from masktween.settings import explained

Shape = TypeVar("Shape", bound=BaseModel)
Id = Annotated[int | str, Field(union_mode="left_to_right")]  # "7", 7.0 and 7 are one
Number = Annotated[int, Field(ge=0, lt=10**18)]
Coordinate = Annotated[float, Field(allow_inf_nan=False)]


def read_json(path: Path) -> Any:
    try:
        return from_json(read_text(path))
    except ValueError as error:
        cause = str(error).replace(
            "recursion limit exceeded", "nested past the limit of 200 levels"
        )
        raise InputError(f"{path}: not valid JSON: {cause}") from error


def shaped(content: Any, shape: type[Shape], path: Path) -> Shape:
    """The fields that we use, checked. `content` keeps all the rest."""
    try:
        return shape.model_validate(content)
    except ValidationError as error:
        raise InputError(f"{path}: {explained(error)}") from error


def write_json(path: Path, content: Any, indent: int | None = None) -> None:
    try:
        path.write_bytes(to_json(content, indent=indent) + b"\n")
    except PydanticSerializationError as error:
        raise InputError("JSON cannot hold a file name that is not UTF-8; rename it") from error
