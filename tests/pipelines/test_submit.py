"""`submit`, against a stand-in that holds requests to the models made from KFP's schema."""

import json
import re
import threading
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import count
from urllib.parse import parse_qsl, urlsplit

import kfp_server_api as schema
import pytest

# By the path's last name: the type of a body, and the key of a list.
KINDS = {
    "experiments": ("V2beta1Experiment", "experiments"),
    "pipelines": ("V2beta1Pipeline", "pipelines"),
    "versions": ("V2beta1PipelineVersion", "pipeline_versions"),
    "runs": ("V2beta1Run", "runs"),
    "recurringruns": ("V2beta1RecurringRun", "recurringRuns"),
}
PLAIN = {"str": str, "bool": bool, "int": int, "object": object}


def check(value, kind):
    if kind.startswith("dict("):
        assert isinstance(value, dict)
    elif kind in PLAIN:
        assert isinstance(value, PLAIN[kind]) or str(value).isdecimal()  # an int64 is a "str"
    elif allowed := getattr(model := getattr(schema, kind), "allowable_values", None):
        assert value in allowed
    else:
        types = {model.attribute_map[name]: own for name, own in model.openapi_types.items()}
        for key, inner in value.items():
            check(inner, types[key])


class StandIn(BaseHTTPRequestHandler):
    def answer(self):
        address, held = urlsplit(self.path), self.server.held
        query, body = (
            dict(parse_qsl(address.query)),
            self.rfile.read(int(self.headers["content-length"] or 0)),
        )
        *_, before, last = address.path.split("/")
        self.server.tokens.add(self.headers["authorization"])
        if last == "healthz":
            return {"multi_user": False}
        if self.command == "GET":
            (rule,) = json.loads(query["filter"])["predicates"]
            assert rule["operation"] in (1, *schema.V2beta1PredicateOperation.allowable_values)
            found = [one for one in held[last].values() if one[rule["key"]] == rule["stringValue"]]
            return {KINDS[last][1]: found} if found else {}
        if before == "recurringruns":
            key, _, verb = last.partition(":")
            held[before][key]["mode"] = verb.upper()
            assert [one["mode"] for one in held[before].values()].count("ENABLE") < 2
            return {} if verb else held[before].pop(key) and {}
        if last.startswith("upload"):
            assert b"pipelineInfo" in body
            last, made = (
                "pipelines" if last == "upload" else "versions",
                {"display_name": query["name"]},
            )
        else:
            check(made := json.loads(body), KINDS[last][0])
        field = re.sub("(?<=.)(?=[A-Z])", "_", KINDS[last][0].removeprefix("V2beta1")).lower()
        made[f"{field}_id"] = key = f"id{next(self.server.ids)}"
        return held[last].setdefault(key, made)

    def do_GET(self):
        content = json.dumps(self.answer()).encode()
        self.send_response(200)
        self.send_header("content-type", "application/json")
        self.end_headers()
        self.wfile.write(content)

    do_POST = do_DELETE = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def kubeflow(command, monkeypatch):
    server = HTTPServer(("127.0.0.1", 0), StandIn)
    server.held, server.ids, server.tokens = defaultdict(dict), count(), set()
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setenv("KF_PIPELINES_TOKEN", "hunter2")
    given = "submit", "--host", f"http://127.0.0.1:{server.server_port}", "--data", "s3://b/kitti"
    server.submit = lambda *more: command(*given, *more)
    yield server
    server.shutdown()
    server.server_close()


def test_a_run_names_an_uploaded_version_which_is_uploaded_once(kubeflow):
    for more in (), (), ("--set", "seed=1"):
        assert kubeflow.submit(*more)[1].startswith("Started the run")
    runs, versions = (list(kubeflow.held[name].values()) for name in ("runs", "versions"))
    used = [run["pipeline_version_reference"]["pipeline_version_id"] for run in runs]
    assert used == [versions[at]["pipeline_version_id"] for at in (0, 0, 1)]
    assert runs[0]["runtime_config"]["parameters"] == {"data": ["s3://b/kitti"], "cityscapes": ""}
    assert runs[0]["service_account"] == "masktween-pipeline"
    assert "Bearer hunter2" in kubeflow.tokens
    assert "hunter2" not in json.dumps(kubeflow.held)


def test_a_schedule_is_replaced_or_paused_and_neither_overlaps_nor_backfills(kubeflow):
    assert "no schedule named" in kubeflow.submit("--pause")[2]
    assert kubeflow.submit("--cron", "0 1 * * *")[1].startswith("Made")
    assert kubeflow.submit("--cron", "30 2 * * *")[1].startswith("Replaced")
    (schedule,) = kubeflow.held["recurringruns"].values()
    assert schedule["trigger"] == {"cron_schedule": {"cron": "0 30 2 * * *"}}
    assert (schedule["mode"], schedule["max_concurrency"], schedule["no_catchup"]) == (
        "ENABLE",
        1,
        True,
    )
    kubeflow.submit("--pause")
    assert schedule["mode"] == "DISABLE"


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        (["--data", "local/"], "s3://"),
        (["--cron", "daily"], "five fields"),
        (["--host", "http://a:b@c"], "token"),
    ],
)
def test_a_mistake_submits_nothing(kubeflow, more, cause):
    status, _, error = kubeflow.submit(*more)
    assert (status, cause in error, kubeflow.held) == (2, True, {})


def test_a_study_and_a_batch_are_pipelines_of_their_own(kubeflow, command):
    assert kubeflow.submit("--study", "thesis", "--recipe", "b1")[0] == 0
    places = "s3://b/frames", "--masks=s3://b/masks", "--out=s3://b/filled"
    host = f"--host=http://127.0.0.1:{kubeflow.server_port}"
    assert command("submit-fill", *places, host, "--shards=50")[0] == 0
    names = [one["display_name"] for one in kubeflow.held["pipelines"].values()]
    assert names == ["masktween-study", "masktween-fill"]
    given = list(kubeflow.held["runs"].values())[1]["runtime_config"]["parameters"]
    assert (json.loads(given["batch"])["out"], given["shards"]) == ("s3://b/filled", 50)
