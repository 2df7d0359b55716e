"""The default model's two stages, and what its model folder says of it."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, PositiveFloat, PositiveInt

from masktween.settings import Section

SHIPPED = Path(__file__).with_name("weights")
SIGNS = 6
_START = r"^(default|imagenet|models:/[A-Za-z0-9][A-Za-z0-9_.-]*/[0-9]+)$"


class Stage(Section):
    epochs: PositiveInt
    epoch_samples: PositiveInt | None = None  # unset: it follows the size of the train split
    batch_size: PositiveInt  # a sample is an object for the backbone, a tile for the Transformer
    learning_rate: PositiveFloat  # at its peak; it falls to nothing by the end
    generated: Annotated[float, Field(ge=0, le=1)] = 0.35  # the share of generated video


class BackboneSettings(Stage):
    # A registered version by its number, as no cache can see what an alias or a path points to.
    start: Annotated[str, Field(pattern=_START)] = "default"

    epochs: PositiveInt = 2
    batch_size: PositiveInt = 16
    learning_rate: PositiveFloat = 2e-4


class TransformerSettings(Stage):
    epochs: PositiveInt = 2
    batch_size: PositiveInt = 160
    learning_rate: PositiveFloat = 3e-4


class TweenShape(Section):
    kind: Literal["tween"] = "tween"
    refines: bool  # whether it has a Transformer, which the second stage adds
    calibration: Annotated[list[float], Field(min_length=SIGNS, max_length=SIGNS)]
