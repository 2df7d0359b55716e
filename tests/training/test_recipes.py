"""The papers' variants, at the tiny size."""

import pytest
from safetensors.torch import load_file

from masktween import api
from masktween.datasets.index import Index
from masktween.pipelines.parts import Site
from masktween.pipelines.study import study_pipeline
from masktween.recipes import catalog, resolve, studied
from masktween.steps.train import train
from tests.making import VISTR_SPECK

VARIANTS = [name for name, entry in catalog().items() if "varies" in entry]
STEP = {"epochs": 1, "epoch_samples": 2, "batch_size": 2}


@pytest.fixture(scope="module")
def few(sample_index, tmp_path_factory):
    index, folder = Index.read(sample_index), tmp_path_factory.mktemp("few")
    index.only(index.table.query("clip == 'train-00' and track == '1002'")).write(folder)
    return folder


@pytest.mark.parametrize("name", VARIANTS)
def test_every_variant_takes_an_optimiser_step(name, few, speck, tmp_path):
    stage = "backbone" if name.startswith("b") else "transformer"
    more = {"network": VISTR_SPECK["network"]} if name.startswith("v") else {}
    earlier, weights = speck if name[0] in "ts" else None, []
    for rate in 1e-12, 1e-3:
        recipe = resolve(
            {"recipe": name, "size": "tiny", stage: STEP | {"learning_rate": rate}} | more
        )
        train(recipe, stage, few, earlier, tmp_path / "model", tmp_path)
        weights.append(load_file(tmp_path / "model" / "weights.safetensors"))
    last = {"b": "backbone.logit.weight", "v": "classify.weight"}.get(
        name[0], "transformer.offset.weight"
    )
    assert (weights[0][last] - weights[1][last]).abs().max() > 1e-4
    if name[0] in "ts":
        assert api.load_model(tmp_path / "model").variants()


def test_a_variant_keeps_its_proportions_at_another_size():
    published, small = (resolve({"recipe": "t8", "size": s}).settings for s in (None, "small"))
    for settings, expected in (published, (128, 1000, 40, 256, 2)), (small, (64, 400, 10, 64, 2)):
        own = settings.transformer
        assert (own.map_size, own.queries, own.deviation_weight, own.width, own.heads) == expected
    assert resolve({"recipe": "v-18", "size": "small"}).settings.transformer.frames == 3
    with pytest.raises(api.InputError, match="choose from small, quarter, tiny"):
        resolve({"recipe": "t8", "size": "huge"})


def test_a_study_trains_a_shared_backbone_once_for_each_seed_and_registers_nothing():
    recipes = studied("thesis", ["b1", "b5", "t1", "s8"], 2, {"transformer": {"epochs": 1}})
    tasks = study_pipeline(Site("runs"), recipes).pipeline_spec.root.dag.tasks.values()
    titles = [task.task_info.name for task in tasks]
    assert sum(title.endswith("-backbone") for title in titles) == 4
    assert sum(title.endswith("-transformer") for title in titles) == 4
    assert not {"gate", "register"} & set(titles)
