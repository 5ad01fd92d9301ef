import json
import shutil
import subprocess

import pytest

from tests.needs import missing


async def test_workers_fed_by_kcat_score_as_evaluate_does(fleet, gallery):
    if not shutil.which("kcat"):
        missing("This needs kcat.")
    fleet.environment |= {"ARTJURY_LVLM__PROVIDER": "none", "ARTJURY_MODELS__COMPILE": "false"}
    worker = fleet.start("all", fake_models=False)
    await gallery.run("examples/draw_pictures.py", fleet.root)
    printed = await gallery.artjury("evaluate", fleet.root, "--json")
    alone = [json.loads(line) for line in printed.splitlines()]
    await worker.ready()
    lines = "\n".join(json.dumps({"id": work["id"], "image": work["source"]}) for work in alone)
    kafka = fleet.settings.kafka
    kcat = ["kcat", "-P", "-b", kafka.bootstrap, "-t", f"{kafka.prefix}.uploads", "-z", "lz4"]
    subprocess.run(kcat, input=lines, text=True, check=True)
    assert len({work["aansps"]["total"] for work in alone}) == 3
    for work in alone:
        together = await gallery.finished(work["id"])
        assert together.style.label == work["style"]["label"]
        assert together.aansps.total == pytest.approx(work["aansps"]["total"], abs=0.05)
    assert await worker.metric("artjury_rebalances_total", lane="live") == 6
