import numpy as np
import pytest
import torch
from torchvision.models.segmentation import deeplabv3_resnet50

from masktween.models.position import grid_places, sine_positions
from masktween.models.thesis.backbone import Backbone
from masktween.models.thesis.outlines import Outlines
from masktween.models.thesis.settings import BackboneSettings, TransformerSettings
from masktween.models.thesis.transformer import BoundaryTransformer, Triplets
from masktween.training.thesis import pretrained


def test_with_its_weights_the_backbone_gives_torchvisions_features(monkeypatch):
    theirs = deeplabv3_resnet50(weights=None, weights_backbone=None, aux_loss=True).eval()
    monkeypatch.setattr(pretrained, "_coco", theirs.state_dict)
    ours = Backbone(BackboneSettings()).eval()
    pretrained.start_from_pretrained(ours, BackboneSettings())
    crops = torch.randint(0, 255, (1, 64, 64, 3), dtype=torch.uint8)
    images = (crops / 255 - torch.tensor([0.485, 0.456, 0.406])) / torch.tensor(
        [0.229, 0.224, 0.225]
    )
    with torch.no_grad():
        logits, features = ours(crops)
        expected = torch.nn.Sequential(*list(theirs.classifier)[:4])(
            theirs.backbone(images.permute(0, 3, 1, 2))["out"]
        )
    assert (logits.shape, features.shape) == ((1, 64, 64), (1, 256, 8, 8))
    torch.testing.assert_close(features, expected)


@pytest.mark.parametrize("channels", [6, 256, 257])
def test_every_place_has_its_own_code(channels):
    codes = sine_positions(grid_places(3, 4, 5), channels, 1, 10_000)
    assert codes.shape == (60, channels)
    assert len(codes.round(decimals=4).unique(dim=0)) == 60


@pytest.fixture
def transformer():
    torch.manual_seed(0)
    settings = TransformerSettings(map_size=8, width=12, feed_forward=16)
    network = BoundaryTransformer(settings, features=4).eval()
    torch.nn.init.normal_(network.offset.weight)
    return network


def triplets(*lengths):
    rings = [[np.linspace((1, 2), (7, 5), length, dtype=np.float32)] for length in lengths]
    features, masks = torch.ones(len(rings), 3, 4, 2, 2), torch.zeros(len(rings), 3, 8, 8)
    return Triplets(features, masks, Outlines.of(rings))


def test_an_outline_moves_the_same_whatever_shares_its_batch(transformer):
    alone, padded = transformer(triplets(5)), transformer(triplets(5, 30))
    torch.testing.assert_close(alone.points[0], padded.points[0, :5])


@pytest.mark.parametrize("keyframe", [0, 2])
def test_each_keyframes_mask_moves_the_outline(transformer, keyframe):
    changed = triplets(5)
    changed.masks[:, keyframe] = 1
    assert (transformer(changed).points - transformer(triplets(5)).points).abs().max() > 0.01
