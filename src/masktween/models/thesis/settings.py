"""The thesis's two stages. The defaults are its models B5 and T5."""

from typing import Annotated, Literal, Self

from pydantic import (
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from masktween.settings import Schedule, Section

Resize = Literal["nearest", "bilinear", "area"]
Channel = Literal["manual", "backbone", "none"]  # what is joined to one frame's features


class BackboneSettings(Schedule):
    trunk: Literal["resnet18", "resnet50"] = "resnet50"
    trunk_stages: Annotated[int, Field(ge=2, le=4)] = 4
    weights: Literal["coco", "imagenet", "random"] = "coco"
    atrous_rates: list[PositiveInt] = Field(default=[12, 24, 36])
    features: PositiveInt = 256
    crop_size: Annotated[int, Field(ge=16, le=1024, multiple_of=8)] = 256
    mask_resize: Resize = "nearest"
    stills: bool = True  # learn from Cityscapes too, where it is given

    epochs: PositiveInt = 30
    patience: PositiveInt = 4
    batch_size: Annotated[int, Field(ge=2)] = 20  # batch norm of the pooled features needs two
    learning_rate: PositiveFloat = 1e-5
    halve_every: PositiveInt = 6

    @model_validator(mode="after")
    def _coco_weights_fit(self) -> Self:
        shape = self.trunk, self.trunk_stages, len(self.atrous_rates), self.features
        if self.weights == "coco" and shape != ("resnet50", 4, 3, 256):
            raise ValueError(
                "COCO weights need resnet50, 4 stages, 3 atrous rates and 256 features"
            )
        return self


class TransformerSettings(Schedule):
    map_size: Annotated[int, Field(ge=4, le=256)] = 64
    mask_resize: Resize = "nearest"
    input: Literal["features", "image"] = "features"
    # Of t - 1, t and t + 1. Two are of t - 1 and t, and one is of t alone.
    channels: Annotated[list[Channel], Field(min_length=1, max_length=3)] = Field(
        default=["manual", "backbone", "manual"]
    )
    width: Annotated[int, Field(ge=6)] = 257
    heads: PositiveInt = 1
    encoders: NonNegativeInt = 1
    decoders: PositiveInt = 1
    feed_forward: PositiveInt = 2048
    dropout: Annotated[float, Field(ge=0, lt=1)] = 0.05
    queries: Annotated[int, Field(ge=8)] = 400
    position_periods: PositiveFloat = 1.0
    position_temperature: PositiveFloat = 10_000.0
    deviation_weight: NonNegativeFloat = 10.0
    smoothing: NonNegativeFloat = 0.8

    epochs: PositiveInt = 50
    patience: PositiveInt = 5
    batch_size: PositiveInt = 3
    learning_rate: PositiveFloat = 1e-4
    halve_every: PositiveInt = 10

    @property
    def middle(self) -> int:
        """The place of the frame to fill among the frames that are looked at."""
        return len(self.channels) // 2

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        if self.width % self.heads:
            raise ValueError("width must be a multiple of heads")
        if self.channels[self.middle] == "manual":
            raise ValueError("channels: the frame to fill has no manual mask")
        return self


class ThesisShape(Section):
    kind: Literal["thesis"] = "thesis"
    backbone: BackboneSettings
    transformer: TransformerSettings | None = None  # until the second stage
