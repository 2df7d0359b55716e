"""VisTR's network and its two stages. The defaults are the paper's, with ResNet-50."""

from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt, model_validator

from masktween.settings import Section

_Side = Annotated[int, Field(ge=32, le=2048)]


class NetworkSettings(Section):
    trunk: Literal["resnet18", "resnet50", "resnet101"] = "resnet50"
    start: Literal["detr", "detr-trunk", "random"] = "detr-trunk"
    freezes_trunk: bool = False  # then training and evaluation keep its features in the cache
    short_side: _Side = 300
    long_side: _Side = 540  # at most
    width: Annotated[int, Field(ge=128, le=1024, multiple_of=128)] = 384
    feed_forward: PositiveInt = 2048
    layers: Annotated[int, Field(ge=1, le=24)] = 6  # of the encoder, and of the decoder
    dropout: Annotated[float, Field(ge=0, lt=1)] = 0.1
    slots: Annotated[int, Field(ge=1, le=300)] = 10
    thinning: Literal[1, 2, 4, 8] = (
        1  # the mask head takes means of so many of the trunk's channels
    )
    # Cells across a window round each box, in which its mask is drawn. Unset: the whole frame.
    mask_window: Annotated[int, Field(ge=16, le=128, multiple_of=8)] | None = None

    @model_validator(mode="after")
    def _weights_fit(self) -> Self:
        shape = self.width, self.feed_forward, self.layers, self.slots
        if self.start == "detr" and shape != (256, 2048, 6, 100):
            raise ValueError("DETR has width 256, feed_forward 2048, 6 layers and 100 slots")
        if self.start != "random" and self.trunk == "resnet18":
            raise ValueError("DETR's trunk is resnet50 or resnet101")
        return self


class Stage(Section):
    epochs: PositiveInt = 18
    epoch_samples: PositiveInt | None = None  # shorter epochs than the whole of train
    drop_after: PositiveInt = 12  # epochs, after which the rate is a tenth
    batch_size: PositiveInt = 1  # for each process
    learning_rate: PositiveFloat = 1e-4
    trunk_share: NonNegativeFloat = 0.1  # of that rate
    encoder_share: NonNegativeFloat = 1.0
    fresh_share: PositiveFloat = 1.0  # for the parts that DETR does not have
    mirror: bool = True


class Design(Section):
    """What the paper's six ablations change, but for the order of the frames."""

    frames: Annotated[int, Field(ge=1, le=128)] = 36
    queries: Literal["video", "frame", "instance", "prediction"] = "prediction"
    position: bool = True
    mask_features: Literal["encoder", "cnn"] = "encoder"
    head_3d: bool = True


class ClipStage(Stage, Design):
    order: Literal["time", "random"] = "time"


class VistrShape(Section):
    kind: Literal["vistr"] = "vistr"
    network: NetworkSettings
    design: Design
    classes: Annotated[list[str], Field(min_length=1)]
