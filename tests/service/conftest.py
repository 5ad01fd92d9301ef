import os
from unittest.mock import patch

import pytest
from PIL import Image

from artjury.service.admission import admit
from artjury.service.batch_run import evaluate_all
from artjury.settings.load import Settings
from artjury.sources.gather import gather
from artjury.stages.pipeline import STAGES
from artjury.stages.resources import Resources
from artjury_loadtest import fake_models
from tests.service.pipeline import open_pipeline


@pytest.fixture(params=["sqlite", "mongo"])
def settings(request, tmp_path):
    mongo = {}
    if request.param == "mongo":
        address = request.getfixturevalue("mongo").address
        mongo = {"uri": f"mongodb://{address}", "database": f"test-{os.urandom(6).hex()}"}
    with patch.dict(STAGES, fake_models.stages()):
        yield Settings(mongo=mongo, intake={"root": tmp_path}, worker={"grace": 0.01})


@pytest.fixture
def draw(tmp_path):
    def draw(name, colour):
        (path := tmp_path / "entries" / name).parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (48, 32), colour).save(path)
        return path

    return draw


@pytest.fixture
def evaluate(settings):
    """What `artjury evaluate` does. Returns the evaluations, and the states of the files."""

    async def evaluate(*sources, revive=False, report=None, **lvlm):
        chosen = settings.model_copy(update={"lvlm": settings.lvlm.model_copy(update=lvlm)})
        done = {}
        async with Resources(chosen) as resources:
            admitted = await admit(resources.store, gather(list(map(str, sources))), revive=revive)
            uploads = [upload for upload, state in admitted if state != "deleted"]
            await evaluate_all(resources, uploads, report or done.__setitem__)
        return [done[index] for index in sorted(done)], [state for _, state in admitted]

    return evaluate


@pytest.fixture
async def pipeline(settings):
    async with open_pipeline(settings) as pipeline:
        yield pipeline
