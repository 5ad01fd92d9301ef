import re
from pathlib import Path

import pytest
import yaml

from artjury.stages.pipeline import STAGES
from artjury_loadtest.services.programs import KAFKA_VERSION, MONGO_VERSION
from tests.deploy.manifests import DOCKERFILE, IMAGE_ENVIRONMENT, ROOT, compose


@pytest.fixture(scope="module")
def services():
    return compose()


def test_make_services_gets_its_servers_with_no_variable_set(services):
    kafka, mongo = services["kafka"], services["mongo"]
    assert kafka["image"] == f"apache/kafka:{KAFKA_VERSION}"
    assert mongo["image"] == f"mongo:{MONGO_VERSION}"
    assert [port["published"] for port in kafka["ports"] + mongo["ports"]] == ["9092", "27017"]


def test_kafka_advertises_the_addresses_that_the_host_and_the_workers_use(services):
    listeners = services["kafka"]["environment"]["KAFKA_ADVERTISED_LISTENERS"].split(",")
    advertised = {listener.partition("://")[2] for listener in listeners}
    used = services["intake"]["environment"]["ARTJURY_KAFKA__BOOTSTRAP"]
    assert advertised == {"127.0.0.1:9092", used}


def test_ports_are_on_loopback_only(services):
    ports = [port for service in services.values() for port in service.get("ports", [])]
    assert {port.get("host_ip") for port in ports} == {"127.0.0.1"}


def test_images_are_pinned(services):
    images = [service["image"] for service in services.values() if "build" not in service]
    for image in images + re.findall(r"^FROM (\S+)", DOCKERFILE, re.MULTILINE):
        assert re.search(r":v?\d+\.\d+\.\d+", image), image


def test_every_service_has_a_health_check(services):
    assert [name for name, service in services.items() if "healthcheck" not in service] == []


def test_the_file_holds_no_secret(services):
    secrets = {
        value
        for service in services.values()
        for name, value in service.get("environment", {}).items()
        if name.endswith(("TOKEN", "KEY", "PASSWORD"))
    }
    assert secrets == {None}


def test_settings_come_from_dotenv_and_the_shell_but_cannot_misdirect_the_fleet():
    dotenv = "ARTJURY_LVLM__API_KEY=key\nARTJURY_AEKI__GAMMA=0.4\nARTJURY_KAFKA__BOOTSTRAP=host:1\n"
    given = compose(dotenv=dotenv, ARTJURY_LVLM__PROVIDER="qwen")["critique"]["environment"]
    assert given["ARTJURY_LVLM__API_KEY"] == "key"
    assert given["ARTJURY_AEKI__GAMMA"] == "0.4"
    assert given["ARTJURY_LVLM__PROVIDER"] == "qwen"
    assert given["ARTJURY_KAFKA__BOOTSTRAP"] == "kafka:19092"


def test_any_stage_can_be_scaled_and_prometheus_looks_for_its_replicas(services):
    assert not any({"ports", "container_name"} & services[stage].keys() for stage in STAGES)
    [job] = yaml.safe_load((ROOT / "deploy/prometheus/prometheus.yml").read_text())[
        "scrape_configs"
    ]
    [lookup] = job["dns_sd_configs"]
    assert lookup["names"] == list(STAGES)
    assert str(lookup["port"]) == IMAGE_ENVIRONMENT["ARTJURY_WORKER__PORT"]


def test_every_mounted_file_exists(services):
    """Docker would make an empty folder in its place, and say nothing."""
    volumes = [volume for service in services.values() for volume in service["volumes"]]
    mounted = [Path(volume["source"]) for volume in volumes if volume["type"] == "bind"]
    assert mounted
    assert [path for path in mounted if not path.is_file()] == []


def test_the_gpu_variant_gives_a_gpu_to_the_stages_that_run_a_model():
    services = compose("deploy/compose.gpu.yml")
    assert {name for name, service in services.items() if "deploy" in service} == {
        "style",
        "critique",
        "score",
    }
