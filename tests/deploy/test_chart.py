import json
import re
import tomllib

import pytest
import yaml

from artjury.runtime.kafka.cluster import topic_name
from artjury.runtime.lanes import LANES, in_lane
from artjury.settings.runtime import KafkaSettings
from artjury.stages.pipeline import STAGES
from tests.deploy.manifests import CHART, LEAST, MOST, ROOT, helm, release


@pytest.fixture(scope="module")
def full():
    return release(MOST)


def containers(objects):
    return {
        name: deployment["spec"]["template"]["spec"]["containers"][0]
        for name, deployment in objects["Deployment"].items()
    }


@pytest.mark.parametrize("values", [LEAST, MOST], ids=["least", "most"])
def test_the_chart_passes_lint(values):
    assert "0 chart(s) failed" in helm("lint", "--strict", values=values)


def test_the_example_in_the_docs_renders():
    [example] = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/operations.md").read_text(), re.S)
    objects = release(yaml.safe_load(example) | {"image": {"repository": "artjury"}})
    assert {"Deployment", "ScaledObject", "ServiceMonitor"} <= objects.keys()


def test_the_default_image_tag_is_the_version_of_the_package():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert containers(release(LEAST))["web"]["image"] == f"artjury:{version}"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"image": {}}, "Set image.repository"),
        ({"kafka": {}}, "Set kafka.bootstrap"),
        ({"images": {}}, "Set one of images.bucket and images.claim"),
        ({"images": {"bucket": "s3://a", "claim": "b"}}, "Set one of images.bucket"),
        ({"stages": {"score": {"replica": 4}}}, "replica"),
        ({"stages": {"scores": {"replicas": 4}}}, "scores"),
        ({"env": {"ARTJURY_WORKER__GRACE": 600}}, "The chart sets ARTJURY_WORKER__GRACE"),
    ],
)
def test_wrong_values_are_refused_with_the_cause(change, cause):
    with pytest.raises(pytest.fail.Exception, match=cause):
        release(LEAST | change)


@pytest.mark.parametrize(
    ("change", "stages"),
    [
        ({}, {"style", "score", "critique"}),
        ({"lvlm": {"provider": "openai"}}, {"style", "score"}),
        ({"gpu": {"enabled": False}}, set()),
    ],
)
def test_only_stages_that_run_a_model_ask_for_a_gpu(change, stages):
    asked = containers(release(LEAST | change)).items()
    assert {name for name, it in asked if "nvidia.com/gpu" in it["resources"]["limits"]} == stages


def test_a_secret_reaches_only_the_pods_that_need_it(full):
    readers = {}
    for name, container in containers(full).items():
        for variable in container["env"]:
            if reference := variable.get("valueFrom", {}).get("secretKeyRef"):
                readers.setdefault(reference["key"], set()).add(name)
    assert "Secret" not in full
    assert readers["lvlm-api-key"] == {"critique"}
    assert readers["web-token"] == {"web"}
    assert readers["mongo-uri"] == {"intake", "critique", "aggregate", "web"}


def test_keda_watches_the_group_and_topic_of_each_stage_and_owns_its_replicas(full):
    assert full["ScaledObject"].keys() == STAGES.keys()
    for stage, (topic, _) in STAGES.items():
        spec, deployment = full["ScaledObject"][stage]["spec"], full["Deployment"][stage]
        for lane, trigger in zip(LANES, spec["triggers"], strict=True):
            metadata = trigger["metadata"]
            assert metadata["consumerGroup"] == in_lane(f"gallery.{stage}", lane)
            assert metadata["topic"] == topic_name(KafkaSettings(prefix="gallery"), topic, lane)
            assert (metadata["tls"], metadata["sasl"]) == ("enable", "scram_sha512")
            assert {type(value) for value in metadata.values()} == {str}
            assert trigger["authenticationRef"] == {"name": "jury-kafka"}
        live, backfill = (int(each["metadata"]["lagThreshold"]) for each in spec["triggers"])
        assert backfill == 10 * live
        assert spec["scaleTargetRef"]["name"] == deployment["metadata"]["name"]
        assert "replicas" not in deployment["spec"]
    given = full["TriggerAuthentication"]["kafka"]["spec"]["secretTargetRef"]
    assert {each["parameter"] for each in given} == {"username", "password", "ca", "cert", "key"}


def test_the_service_monitor_reaches_the_pods_of_every_stage(full):
    monitor = full["ServiceMonitor"]["jury"]["spec"]
    reached = [
        name
        for service in full["Service"].values()
        if monitor["selector"]["matchLabels"].items() <= service["metadata"]["labels"].items()
        if monitor["endpoints"][0]["port"] == service["spec"]["ports"][0]["name"]
        for name, deployment in full["Deployment"].items()
        if service["spec"]["selector"].items()
        <= deployment["spec"]["template"]["metadata"]["labels"].items()
    ]
    assert sorted(reached) == sorted(STAGES)


def test_the_release_gets_the_dashboard_and_the_alerts_for_its_own_job(full):
    [relabeling] = full["ServiceMonitor"]["jury"]["spec"]["endpoints"][0]["relabelings"]
    assert (relabeling["targetLabel"], relabeling["replacement"]) == ("job", "art/jury")
    rules = (CHART / "files/alerts.yml").read_text().replace('job="artjury"', 'job="art/jury"')
    assert full["PrometheusRule"]["jury"]["spec"] == yaml.safe_load(rules)
    dashboard = full["ConfigMap"]["dashboard"]["data"]["artjury.json"]
    assert json.loads(dashboard) == json.loads((CHART / "files/dashboard.json").read_text())
