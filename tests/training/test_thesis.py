from urllib.error import URLError

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

from masktween.datasets.index import Index
from masktween.errors import InputError
from masktween.models.thesis.network import ThesisNetwork
from masktween.recipes import resolve
from masktween.steps.train import train
from masktween.training.thesis import pretrained
from masktween.training.thesis.backbone import backbone_samples
from masktween.training.thesis.transformer import transformer_samples
from tests.making import SPECK


def test_the_second_stage_leaves_the_backbone_as_it_was(speck):
    first, second = (
        load_file(f / "weights.safetensors") for f in (speck.parent / "backbone", speck)
    )
    assert all(torch.equal(first[name], second[name]) for name in first)
    assert second["transformer.offset.weight"].abs().sum() > 0


def test_the_same_seed_gives_the_same_weights(speck, sample_index, tmp_path):
    train(resolve(SPECK), "backbone", sample_index, None, tmp_path, tmp_path)
    before = speck.parent / "backbone" / "weights.safetensors"
    assert (tmp_path / "weights.safetensors").read_bytes() == before.read_bytes()


def test_the_backbone_trains_on_mirrors_and_stills_but_never_on_what_is_held_out(sample_index):
    index = Index.read(sample_index).usable("train", ["car"], stills=True)
    samples = backbone_samples(index, resolve(SPECK).settings.backbone)
    rows = len(index.table)
    trained = index.table.iloc[[number % rows for number in samples.train]]
    assert set(trained["source"]) == {"video", "cityscapes"}
    assert set(index.table["source"].iloc[samples.holdout]) == {"video"}
    assert not set(trained.index) & set(samples.holdout)
    for plain, mirrored in zip(samples.dataset[0], samples.dataset[rows], strict=True):
        assert np.array_equal(plain[:, ::-1], mirrored)


def test_a_triplet_holds_its_own_tracks_neighbours_and_not_its_answer(speck, sample_index):
    index = Index.read(sample_index).usable("train", ["car"])
    network = ThesisNetwork.load(speck)
    samples = transformer_samples(network, index, network.shape.transformer)
    track = index.table.query("clip == 'train-00' and track == '1002'").index
    earlier, middle, later = (samples.dataset[int(number)][0] for number in track[1:4])
    assert torch.equal(middle[0].features, earlier[1].features)
    assert torch.equal(middle[2].features, later[1].features)
    assert np.array_equal(earlier[2].manual, later[0].manual)  # the middle frame's manual mask
    assert not np.array_equal(middle[1].backbone, later[0].manual)


def test_weights_that_cannot_be_downloaded_name_the_way_out(sample_index, tmp_path, monkeypatch):
    def offline():
        raise URLError("no network")

    monkeypatch.setattr(pretrained, "_coco", offline)
    with pytest.raises(InputError, match=r"coco weights.*set backbone\.weights"):
        train(resolve({"recipe": "thesis"}), "backbone", sample_index, None, tmp_path, tmp_path)
