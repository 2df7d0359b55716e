import json

import pytest
import yaml

from masktween import api


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    settings = {"cluster": {"image": "registry.example/masktween:7", "node_pool": "a100"}}
    path = api.compile(tmp_path_factory.mktemp("compiled"), settings=settings)
    return list(yaml.safe_load_all(path.read_text()))


def test_both_training_steps_and_no_others_go_to_the_gpu_pool(compiled):
    pipeline, platform = compiled
    containers = {k: v["container"] for k, v in pipeline["deploymentSpec"]["executors"].items()}
    placed = platform["platforms"]["kubernetes"]["deploymentSpec"]["executors"]
    with_gpu = {
        name for name, one in containers.items() if "accelerator" in one.get("resources", {})
    }
    assert with_gpu == set(placed) == {"exec-train", "exec-train-2"}
    for one in placed.values():
        assert one["nodeSelector"]["labels"] == {"masktween/pool": "a100"}
        assert one["tolerations"][0]["key"] == "nvidia.com/gpu"
    assert {one["image"] for one in containers.values()} == {"registry.example/masktween:7"}
    assert "pip install" not in json.dumps(containers)


def test_what_no_cache_can_see_into_is_never_cached(compiled):
    tasks = compiled[0]["root"]["dag"]["tasks"]
    uncached = {
        name for name, task in tasks.items() if not task["cachingOptions"].get("enableCache")
    }
    assert uncached == {"fetch", "gate", "register"}
    assert "artifacts" not in compiled[0]["components"]["comp-fetch"]["outputDefinitions"]


def test_training_waits_for_valid_data_and_reads_only_its_own_settings(compiled):
    tasks = compiled[0]["root"]["dag"]["tasks"]
    assert "halt-if-invalid" in tasks["merge-cityscapes"]["dependentTasks"]
    given = tasks["train"]["inputs"]["parameters"]["settings"]["runtimeValue"]["constant"]
    assert set(json.loads(given)) == {"recipe", "seed", "task", "backbone"}


def test_a_password_is_neither_written_nor_shown(command, tmp_path):
    uri = "cluster.tracking_uri=https://me:hunter2@mlflow.example"
    status, _, error = command("compile", "--out", tmp_path, "--set", uri)
    assert (status, list(tmp_path.iterdir())) == (2, [])
    assert "no credentials" in error
    assert "hunter2" not in error
