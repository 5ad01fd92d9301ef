"""What Compose and Helm make of our files, and the containers that they would start."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import pytest
import yaml

from artjury_contracts.failures import Misconfigured
from artjury_loadtest.fleet import Worker
from artjury_loadtest.services.programs import program
from artjury_loadtest.services.servers import free_port
from tests.needs import missing

ROOT = Path(__file__).parents[2]
CHART = ROOT / "deploy/helm/artjury"
DOCKERFILE = (ROOT / "deploy/Dockerfile").read_text()
IMAGE_ENVIRONMENT = dict(re.findall(r"([A-Z_]+)=(\S+)", DOCKERFILE.partition("\nENV ")[2]))

TOKEN = "0123456789abcdef" * 3
SECRET = {
    "mongo-uri": "mongodb://db",
    "web-token": TOKEN,
    "lvlm-api-key": "key",
    "kafka-username": "user",
    "kafka-password": "password",
}
LEAST = {
    "image": {"repository": "artjury"},
    "kafka": {"bootstrap": "broker:9092"},
    "images": {"claim": "pictures"},
}
MOST = {
    "image": {"repository": "artjury", "tag": "7", "pullSecrets": [{"name": "pull"}]},
    "kafka": {
        "bootstrap": "one:9093,two:9093",
        "prefix": "gallery",
        "securityProtocol": "SASL_SSL",
        "saslMechanism": "SCRAM-SHA-512",
        "caSecret": "authority",
        "certificateSecret": "client",
    },
    "images": {"bucket": "s3://pictures/artjury"},
    "cacheClaim": "models",
    "lvlm": {"provider": "gemini"},
    "grace": 120,
    "env": {"ARTJURY_INTAKE__MAX_BYTES": 900_000_000, "ARTJURY_INTAKE__ROOT": "/uploads"},
    "envFrom": [{"secretRef": {"name": "aws"}}],
    "volumes": [{"name": "uploads", "persistentVolumeClaim": {"claimName": "uploads"}}],
    "volumeMounts": [{"name": "uploads", "mountPath": "/uploads", "readOnly": True}],
    "serviceAccountName": "artjury",
    "stages": {"critique": {"env": {"ARTJURY_LVLM__EXTRA_BODY": {"seed": 1}}}},
    "keda": {"enabled": True},
    "monitoring": {"enabled": True, "labels": {"release": "prometheus"}},
}
_ADDRESSES = ("ARTJURY_KAFKA__BOOTSTRAP", "ARTJURY_MONGO__URI")


class Container(NamedTuple):
    command: list[str]
    environment: dict[str, str]
    mounts: list[str]
    probes: list[str]
    """Each is a port and a path, as in `9464/readyz`."""
    grace: int

    def start(self, fleet, **more):
        """As a process on loopback, with the fleet's servers and folder, and trivial models."""
        port = free_port()
        here = fleet.environment | {
            "ARTJURY_IMAGES": str(fleet.folder / "images"),
            "ARTJURY_WORKER__HOST": "127.0.0.1",
            "ARTJURY_WEB__HOST": "127.0.0.1",
            "ARTJURY_WEB__PORT": str(port),
        }
        # A container that was given no address must not get one here.
        here |= {name: "" for name in _ADDRESSES if name not in self.environment}
        environment = self.environment | here | more
        if self.command[0] == "worker":
            return fleet.start(*self.command[1:], **environment)
        web = Worker([sys.executable, "-m", "artjury", *self.command], environment, fleet.folder)
        web.port = port
        fleet.workers.append(web)
        return web


def conda_program(name, package):
    try:
        return program(name, package)
    except Misconfigured as error:
        missing(str(error))


def system_program(name, package):
    return shutil.which(name) or missing(f"This needs {name}, from the Debian package {package}.")


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    if done.returncode:
        pytest.fail(done.stdout + done.stderr)
    return done.stdout


def compose(*overrides, dotenv=None, **shell):
    """The resolved services, in a folder of their own, as the developer may have a `.env`."""
    command = [conda_program("docker-compose", "docker-compose")]
    command += [f"--file={ROOT / file}" for file in ("docker-compose.yml", *overrides)]
    with tempfile.TemporaryDirectory() as folder:
        if dotenv:
            Path(folder, ".env").write_text(dotenv)
        command += [f"--project-directory={folder}", "config", "--format=json"]
        resolved = run(*command, env={"PATH": os.environ["PATH"], "HOME": folder} | shell)
    return json.loads(resolved.replace(folder, str(ROOT)))["services"]


def helm(*arguments, values):
    command = [conda_program("helm", "kubernetes-helm"), *arguments, CHART, "--values=-"]
    return run(*command, input=json.dumps(values))


def release(values):
    """The rendered objects by kind, and then by name less the release's."""
    objects = {}
    for each in yaml.safe_load_all(helm("template", "jury", "--namespace=art", values=values)):
        objects.setdefault(each["kind"], {})[each["metadata"]["name"].removeprefix("jury-")] = each
    return objects


def compose_containers(*overrides):
    return {
        name: Container(
            service["command"],
            IMAGE_ENVIRONMENT | {k: v for k, v in service["environment"].items() if v is not None},
            [volume["target"] for volume in service["volumes"]],
            [service["healthcheck"]["test"][-1].removeprefix("http://127.0.0.1:")],
            _seconds(service["stop_grace_period"]),
        )
        for name, service in compose(*overrides, ARTJURY_WEB__TOKEN=TOKEN).items()
        if "build" in service
    }


def _seconds(duration):
    return sum(int(n) * {"m": 60, "s": 1}[unit] for n, unit in re.findall(r"(\d+)(.)", duration))


def chart_containers(values):
    deployments = release(values)["Deployment"]
    return {name: _of_pod(each["spec"]["template"]["spec"]) for name, each in deployments.items()}


def _of_pod(pod):
    [container] = pod["containers"]
    ports = {port["name"]: port["containerPort"] for port in container["ports"]}
    probes = [container[f"{kind}Probe"]["httpGet"] for kind in ("startup", "readiness", "liveness")]
    return Container(
        container["args"],
        IMAGE_ENVIRONMENT | {each["name"]: _value(each) for each in container["env"]},
        [mount["mountPath"] for mount in container["volumeMounts"]],
        [f"{ports[probe['port']]}{probe['path']}" for probe in probes],
        pod["terminationGracePeriodSeconds"],
    )


def _value(variable):
    match variable:
        case {"value": str(text)}:
            return text
        case {"valueFrom": {"secretKeyRef": {"key": key}}}:
            return SECRET[key]
        case {"valueFrom": {"resourceFieldRef": _}}:
            return "1"
    pytest.fail(f"Kubernetes would refuse {variable}")
