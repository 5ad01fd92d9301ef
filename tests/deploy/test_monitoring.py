"""The alert rules under promtool, and a real Prometheus over real workers under load."""

import asyncio
import itertools
import json
import math
import re
from pathlib import Path

import aiohttp
import yaml
from PIL import Image

from artjury.service.service import open_service
from artjury_contracts.upload import Upload
from artjury_loadtest.fleet import eventually
from artjury_loadtest.services.servers import Server, free_port
from artjury_loadtest.standin.faults import Fault
from artjury_loadtest.standin.server import StandIn, at_random
from tests.deploy.manifests import CHART, ROOT, compose_containers, run, system_program

ALERTS = CHART / "files/alerts.yml"
CASES = Path(__file__).with_name("alert_cases.yml")
RULES = {rule["alert"]: rule for rule in yaml.safe_load(ALERTS.read_text())["groups"][0]["rules"]}
PANELS = json.loads((CHART / "files/dashboard.json").read_text())["panels"]
QUERIES = [(each["title"], it["expr"]) for each in PANELS for it in each.get("targets", [])]


def test_the_alerts_fire_when_they_should_and_only_then():
    assert "SUCCESS" in run(system_program("promtool", "prometheus"), "test", "rules", CASES)


def test_every_alert_has_a_case_is_in_the_docs_and_says_what_to_do():
    listed = re.findall(r"`(Artjury\w+)` \| (\w+)", (ROOT / "docs/operations.md").read_text())
    assert dict(listed) == {name: rule["labels"]["severity"] for name, rule in RULES.items()}
    assert set(re.findall(r'alertname="(\w+)"', CASES.read_text())) == RULES.keys()
    for rule in RULES.values():
        assert rule["annotations"].keys() == {"summary", "description"}


def test_the_configuration_that_compose_mounts_is_valid(tmp_path):
    (tmp_path / "alerts.yml").symlink_to(ALERTS)
    (config := tmp_path / "prometheus.yml").symlink_to(ROOT / "deploy/prometheus/prometheus.yml")
    checked = run(system_program("promtool", "prometheus"), "check", "config", config)
    assert f"{len(RULES)} rules found" in checked


def prometheus(folder, workers):
    """With our configuration, but quicker, and given the addresses that Docker's DNS would give."""
    config = yaml.safe_load((ROOT / "deploy/prometheus/prometheus.yml").read_text())
    config["global"]["scrape_interval"] = "500ms"
    config["rule_files"] = [str(ALERTS)]
    [job] = config["scrape_configs"]
    del job["dns_sd_configs"]
    job["static_configs"] = [{"targets": [f"127.0.0.1:{worker.port}" for worker in workers]}]
    (folder / "prometheus.yml").write_text(yaml.safe_dump(config))
    port = free_port()
    command = [
        system_program("prometheus", "prometheus"),
        f"--config.file={folder / 'prometheus.yml'}",
        f"--storage.tsdb.path={folder / 'series'}",
        f"--web.listen-address=127.0.0.1:{port}",
    ]
    return Server(command, folder, port, "Server is ready")


async def ask(server, query):
    """The series that have a number, with Grafana's variables filled in."""
    query = re.sub(r"\$__(rate_interval|range)", "1m", query).replace("$job", "artjury")
    url = f"http://{server.address}/api/v1/query"
    async with aiohttp.request("GET", url, params={"query": query}) as response:
        answer = await response.json()
    assert answer["status"] == "success", (query, answer)
    return [each for each in answer["data"]["result"] if math.isfinite(float(each["value"][1]))]


async def keep_uploading(fleet):
    """Far more than the stand-in can take. Some pictures come twice, and some are missing."""
    async with open_service(fleet.settings) as service:
        for number in itertools.count():
            file = fleet.root / f"{number}.png"
            if number % 10:
                Image.new("RGB", (32 + number // 2, 32), "teal").save(file)
            await service.submit([Upload(id=str(number), image=str(file))])
            await asyncio.sleep(0.05)


async def test_under_load_every_query_has_data_and_the_bottleneck_is_named(fleet, tmp_path):
    # A ratio that lacks a label's value would be as silent as a healthy one, so ask for its parts.
    selectors = set(re.findall(r"\w+\{job=[^}]*\}", " ".join(r["expr"] for r in RULES.values())))
    unanswered = QUERIES + [("an alert", selector) for selector in selectors]
    containers = compose_containers()
    del containers["web"]
    stand_in = StandIn(latency=0.3, choose_fault=at_random(0.3, [Fault.THROTTLED, Fault.PROSE]))
    async with stand_in.serving():
        settings = {
            "ARTJURY_LVLM__PROVIDER": "openai",
            "ARTJURY_LVLM__BASE_URL": stand_in.url,
            "ARTJURY_LVLM__CONCURRENCY": "2",
            # Above the trivial model's confidence, which makes every style uncertain.
            "ARTJURY_AEKI__GAMMA": "0.9",
        }
        workers = [each.start(fleet, **settings) for each in containers.values()]
        with prometheus(tmp_path, workers) as server:
            await asyncio.gather(*(worker.ready() for worker in workers))
            load = asyncio.create_task(keep_uploading(fleet))
            try:
                for _ in range(90):
                    await asyncio.sleep(1)
                    unanswered = [each for each in unanswered if not await ask(server, each[1])]
                    if not unanswered:
                        break
                assert unanswered == []

                async def critique_is_named():
                    named = await ask(server, dict(QUERIES)["Bottleneck"])
                    return [each["metric"] for each in named] == [{"stage": "critique"}]

                await eventually(critique_is_named)
            finally:
                load.cancel()
