"""Each container of Compose and of the chart, through the real command line and settings."""

import asyncio
import os
from pathlib import Path
from unittest.mock import patch

import pytest

from artjury.cli.main import app
from artjury.settings.load import Settings, load_settings
from artjury.stages.pipeline import STAGES
from artjury_loadtest.fleet import eventually
from tests.deploy.manifests import LEAST, MOST, chart_containers, compose_containers

DEPLOYMENTS = {
    "compose": lambda: compose_containers(),
    "compose with a GPU": lambda: compose_containers("deploy/compose.gpu.yml"),
    "chart": lambda: chart_containers(LEAST),
    "chart with every option": lambda: chart_containers(MOST),
}


@pytest.fixture(scope="module", params=DEPLOYMENTS)
def containers(request):
    return DEPLOYMENTS[request.param]()


def settings_of(container, folder):
    """A path in the environment must lie on a mount. It is made anew under `folder`."""
    environment = dict(container.environment)
    for name, value in environment.items():
        if value.startswith("/"):
            assert any(map(Path(value).is_relative_to, container.mounts)), f"{value} is no mount"
            path = folder / value[1:]
            (path.parent if path.suffix else path).mkdir(parents=True, exist_ok=True)
            path.touch()
            environment[name] = str(path)
    with patch.dict(os.environ, environment):
        return load_settings()


def test_there_is_a_container_for_each_stage_and_the_web_app(containers):
    called = {}
    for name, container in containers.items():
        function, bound, _ = app.parse_args(container.command, exit_on_error=False)
        called[name] = (function.__name__, *bound.args)
    assert called == {name: ("worker", name) for name in STAGES} | {"web": ("serve",)}


def test_no_variable_would_be_ignored(containers):
    """The settings refuse a wrong name within a section, but pass over a wrong section."""
    ours = {name for each in containers.values() for name in each.environment if "ARTJURY" in name}
    sections = {name.removeprefix("ARTJURY_").partition("__")[0].lower() for name in ours}
    assert sections <= Settings.model_fields.keys()


def test_probes_and_the_grace_period_fit_the_settings(containers, tmp_path):
    for name, container in containers.items():
        settings = settings_of(container, tmp_path)
        listener = settings.web if name == "web" else settings.worker
        assert listener.host == "0.0.0.0"
        assert {probe.partition("/")[0] for probe in container.probes} == {str(listener.port)}
        assert container.grace >= (settings.worker.grace or settings.lvlm.timeout + 15) + 15


def test_the_values_of_the_chart_arrive_as_settings(tmp_path):
    settings = settings_of(chart_containers(MOST)["critique"], tmp_path)
    assert settings.images == "s3://pictures/artjury"
    assert settings.intake.max_bytes == 900_000_000
    assert (settings.lvlm.provider, settings.lvlm.extra_body) == ("gemini", {"seed": 1})
    assert settings.lvlm.api_key.get_secret_value() == "key"
    assert (settings.kafka.prefix, settings.kafka.username) == ("gallery", "user")
    assert settings.kafka.key_file == tmp_path / "kafka/client/tls.key"


@pytest.mark.parametrize("deployment", ["compose", "chart"])
async def test_every_container_starts_passes_its_probes_and_stops_cleanly(deployment, fleet):
    async def live(container):
        process = container.start(fleet)
        for probe in container.probes:
            path = probe[probe.index("/") :]
            await eventually(lambda path=path: process.get(path), timeout=120)
        return await asyncio.wait_for(process.stop(), container.grace)

    containers = DEPLOYMENTS[deployment]().values()
    assert await asyncio.gather(*map(live, containers)) == [0] * len(containers)
