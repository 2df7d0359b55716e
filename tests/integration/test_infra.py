"""The manifests against a real Kubernetes API server, and the OpenTofu without its provider."""

import subprocess
import time

import pytest
import yaml

from masktween.settings import ClusterSettings
from tests.integration.servers import INFRA, free_port, manifests

pytestmark = pytest.mark.integration


@pytest.fixture(scope="module")
def kubectl(programs, start, tmp_path_factory):
    folder, (store, peer, port) = tmp_path_factory.mktemp("k8s"), (free_port() for _ in range(3))
    address, key = f"http://127.0.0.1:{store}", folder / "sa.key"
    listening = f"--listen-client-urls={address}", f"--listen-peer-urls=http://127.0.0.1:{peer}"
    start(store, programs / "etcd", *listening, f"--advertise-client-urls={address}", cwd=folder)
    subprocess.check_call(["openssl", "genrsa", "-out", key])
    (folder / "tokens.csv").write_text("test,admin,1,system:masters\n")
    options = {
        "etcd-servers": address,
        "bind-address": "127.0.0.1",
        "advertise-address": "127.0.0.1",
        "endpoint-reconciler-type": "none",
        "secure-port": port,
        "cert-dir": folder,
        "token-auth-file": folder / "tokens.csv",
        "service-account-key-file": key,
        "service-account-signing-key-file": key,
        "service-account-issuer": f"https://127.0.0.1:{port}",
        "service-cluster-ip-range": "10.96.0.0/24",
    }
    start(port, programs / "kube-apiserver", *(f"--{k}={v}" for k, v in options.items()))
    (folder / "config").touch()
    reach = f"--server=https://127.0.0.1:{port}", "--token=test", f"--kubeconfig={folder}/config"
    reach += f"--certificate-authority={folder}/apiserver.crt", f"--cache-dir={folder}"

    def run(*arguments, objects=()):
        command, text = [programs / "kubectl", *reach, *arguments], yaml.safe_dump_all(objects)
        return subprocess.run(command, input=text, text=True, capture_output=True, check=False)

    assert any(not run("get", "--raw=/readyz").returncode or time.sleep(0.5) for _ in range(120))
    return run


def test_the_manifests_pass_a_strict_dry_run_and_the_restricted_pod_standard(programs, kubectl):
    objects = manifests(programs)
    kubectl("create", "namespace", "kubeflow")
    kubectl("apply", "-f-", objects=[one for one in objects if one["kind"] == "Namespace"])
    dry_run = "apply", "--dry-run=server", "--validate=strict", "--warnings-as-errors", "-f-"
    done = kubectl(*dry_run, objects=objects)
    assert (done.returncode, done.stdout.count("server dry run")) == (0, len(objects)), done.stderr

    server = next(one for one in objects if one["kind"] == "Deployment")
    del server["spec"]["template"]["spec"]["securityContext"]
    assert "runAsNonRoot" in kubectl(*dry_run, objects=[server]).stderr


def test_nothing_is_exposed_no_secret_is_held_and_the_names_are_the_settings(programs):
    objects, settings = manifests(programs), ClusterSettings()
    assert not {one["kind"] for one in objects} & {"Ingress", "Secret"}
    assert not any("type" in one["spec"] for one in objects if one["kind"] == "Service")
    text = yaml.safe_dump_all(objects)
    assert all(
        one in text for one in (settings.image, settings.tracking_uri, settings.service_account)
    )
    pool = (INFRA / "aws" / "gpu_pool.tf").read_text()
    assert f'"{settings.node_label}" = "{settings.node_pool}"' in pool
    assert f'key    = "{settings.taint}"' in pool


def test_the_opentofu_parses(programs):
    assert not subprocess.call([programs / "tofu", "fmt", "-check", "-diff", INFRA / "aws"])
