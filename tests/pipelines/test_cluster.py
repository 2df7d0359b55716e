import json

import pytest
import yaml

from masktween import api
from masktween.pipelines.cluster import Cluster
from masktween.pipelines.local import run_locally
from masktween.pipelines.train import training_pipeline
from masktween.recipes import resolve
from masktween.registry.outcome import TRACKING_UI
from masktween.steps.fetch import fetch
from masktween.steps.files import GPUS
from masktween.steps.train import train


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    settings = {"cluster": {"image": "registry.example/masktween:7", "node_pool": "a100"}}
    path = api.compile(tmp_path_factory.mktemp("compiled"), settings=settings)
    return list(yaml.safe_load_all(path.read_text()))


def tasks_of(compiled):
    return compiled[0]["components"]["comp-masktween-train"]["dag"]["tasks"]


def test_both_training_steps_and_no_others_go_to_the_gpu_pool(compiled):
    pipeline, platform = compiled
    containers = {k: v["container"] for k, v in pipeline["deploymentSpec"]["executors"].items()}
    placed = platform["platforms"]["kubernetes"]["deploymentSpec"]["executors"]
    with_gpu = {
        name for name, one in containers.items() if "accelerator" in one.get("resources", {})
    }
    selected = {name for name, one in placed.items() if "nodeSelector" in one}
    assert with_gpu == selected == {"exec-train", "exec-train-2"}
    for one in map(placed.get, selected):
        assert one["emptyDirMounts"][0]["mountPath"] == "/dev/shm"
        assert one["nodeSelector"]["labels"] == {"masktween/pool": "a100"}
        assert one["tolerations"][0]["key"] == "nvidia.com/gpu"
    assert {one["image"] for one in containers.values()} == {"registry.example/masktween:7"}
    assert "pip install" not in json.dumps(containers)


def test_every_step_has_resources_retries_and_credentials_only_by_reference(compiled):
    pipeline, platform = compiled
    placed = platform["platforms"]["kubernetes"]["deploymentSpec"]["executors"]
    for name, one in pipeline["deploymentSpec"]["executors"].items():
        wanted = ("6", "24Gi") if "train" in name else ("2", "8Gi")
        resources = one["container"]["resources"]
        assert (resources["resourceCpuRequest"], resources["resourceMemoryLimit"]) == wanted
        plain = {"MLFLOW_TRACKING_URI", TRACKING_UI, GPUS}
        assert {own["name"] for own in one["container"]["env"]} <= plain
        assert placed[name]["secretAsEnv"][0]["optional"]
    tasks = tasks_of(compiled).values()
    assert {task["retryPolicy"]["maxRetryCount"] for task in tasks} == {2}


def test_a_step_that_sees_fewer_gpus_than_it_was_given_fails_before_reading_anything(
    compiled, monkeypatch, tmp_path
):
    given = compiled[0]["deploymentSpec"]["executors"]["exec-train"]["container"]["env"]
    monkeypatch.setenv(GPUS, next(one["value"] for one in given if one["name"] == GPUS))
    monkeypatch.setattr("torch.cuda.device_count", lambda: 0)
    with pytest.raises(api.InputError, match="given 1 GPUs and sees 0"):
        train(resolve({}), "backbone", tmp_path, None, tmp_path, tmp_path)


def test_only_a_fresh_run_has_a_key_that_no_cache_has_seen(tmp_path):
    codes = [fetch([str(tmp_path)], None, tmp_path, fresh).code for fresh in (0, 0, 1, 1)]
    assert [codes.count(code) for code in codes] == [2, 2, 1, 1]


def test_what_no_cache_can_see_into_is_never_cached(compiled):
    tasks = tasks_of(compiled)
    uncached = {
        name for name, task in tasks.items() if not task["cachingOptions"].get("enableCache")
    }
    assert uncached == {"fetch", "gate", "register"}
    assert "artifacts" not in compiled[0]["components"]["comp-fetch"]["outputDefinitions"]


def test_training_waits_for_valid_data_and_reads_only_its_own_settings(compiled):
    tasks = tasks_of(compiled)
    assert "halt-if-invalid" in tasks["merge-cityscapes"]["dependentTasks"]
    given = tasks["train"]["inputs"]["parameters"]["settings"]["runtimeValue"]["constant"]
    assert set(json.loads(given)) == {"recipe", "seed", "task", "training", "backbone"}


def test_a_password_is_neither_written_nor_shown(command, tmp_path):
    uri = "cluster.tracking_uri=https://me:hunter2@mlflow.example"
    status, _, error = command("compile", "--out", tmp_path, "--set", uri)
    assert (status, list(tmp_path.iterdir())) == (2, [])
    assert "no credentials" in error
    assert "hunter2" not in error


def test_a_run_that_breaks_tells_the_webhook(tmp_path, webhook):
    class Here(Cluster):
        def placed(self, task, **_):
            return task

    cluster = Here(resolve({}).settings.cluster)
    with pytest.raises(api.InputError, match="nowhere: no such folder"):
        run_locally(
            cluster.watched(training_pipeline(cluster, resolve({}))),
            tmp_path,
            data=[str(tmp_path / "nowhere")],
        )
    told = [(post["event"], post["text"]) for post in webhook]
    assert (
        told == [("failed", "masktween: masktween-train ended as FAILED")] * 2
    )  # and the runner's


def test_several_gpus_get_the_cuda_image_and_the_filling_dag_needs_none(tmp_path):
    cluster = {"gpus": 4, "gpu_image": "cuda:1", "artifacts": "s3://b/artifacts"}
    path = api.compile(tmp_path, settings={"cluster": cluster})
    train, fill = (next(yaml.safe_load_all(p.read_text())) for p in (path, tmp_path / "fill.yaml"))
    container = train["deploymentSpec"]["executors"]["exec-train"]["container"]
    assert container["image"] == "cuda:1"
    assert container["resources"]["accelerator"]["resourceCount"] == "4"
    assert train["defaultPipelineRoot"] == "s3://b/artifacts"
    assert "parameterIterator" in json.dumps(fill)
    assert "cuda:1" not in json.dumps(fill)
