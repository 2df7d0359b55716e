"""The weights that the backbone starts from. Both sources are safe to load: neither runs code."""

from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor
from torchvision.models.segmentation import DeepLabV3_ResNet50_Weights

from masktween.errors import InputError
from masktween.models.thesis.backbone import Backbone
from masktween.models.thesis.settings import BackboneSettings


def start_from_pretrained(backbone: Backbone, settings: BackboneSettings) -> None:
    if settings.weights == "random":
        return
    try:
        weights = _coco() if settings.weights == "coco" else _imagenet(settings.trunk)
    except OSError as error:
        raise InputError(
            f"cannot download the backbone's {settings.weights} weights ({type(error).__name__}); "
            "connect to the internet, or set backbone.weights to one of coco, imagenet and random"
        ) from error
    fresh = ("logit.",) if settings.weights == "coco" else ("logit.", "classifier.")
    own = backbone.state_dict()
    backbone.load_state_dict({k: own[k] if k.startswith(fresh) else weights[k] for k in own})


def _coco() -> dict[str, Tensor]:
    published = DeepLabV3_ResNet50_Weights.COCO_WITH_VOC_LABELS_V1
    return dict(published.get_state_dict(progress=False, check_hash=True, weights_only=True))


def _imagenet(trunk: str) -> dict[str, Tensor]:
    weights = load_file(hf_hub_download(f"timm/{trunk}.a1_in1k", "model.safetensors"))
    return {f"backbone.{name}": value for name, value in weights.items()}
