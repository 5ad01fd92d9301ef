"""The style stage, with the real model and the shipped head."""

import io
from random import Random

import pytest
from matplotlib.cbook import get_sample_data
from PIL import Image, ImageOps

from artjury.aeki.anchor import StyleModel
from artjury.pictures.rendition import render
from artjury.settings.load import Settings
from artjury.settings.models import ModelSettings
from artjury.stages import style
from artjury.stages.resources import Resources
from artjury_contracts.messages import Ingested
from artjury_contracts.styles import Style
from artjury_contracts.upload import sending_of
from examples.draw_pictures import dotted_bay


@pytest.fixture(scope="module")
def model():
    return StyleModel.load(ModelSettings())


async def styled(model, given=None, picture=None):
    (picture or dotted_bay(Random(0))).convert("RGB").save(file := io.BytesIO(), "BMP")
    jpeg, image = render(file.getvalue())
    resources = Resources(Settings())
    await resources.images.put_rendition(image.sha256, jpeg)
    message = Ingested(id="work", sending=sending_of(1, 0, 0), image=image, style=given)
    [output] = await style.stage(resources, model).handle(message)
    return output


async def test_the_style_goes_on_with_the_embedding_that_it_was_read_from(model):
    output = await styled(model)
    assert (output.style.label, output.style.chosen_by) == (Style.POINTILLISM, "model")
    assert len(output.embedding.vector) == 2 * 1536
    assert output.evidence.palette and output.fingerprint and not output.flags


async def test_a_given_style_wins_and_the_models_own_is_the_runner_up(model):
    anchor = (await styled(model, Style.CUBISM)).style
    assert (anchor.label, anchor.runners_up[0].label) == (Style.CUBISM, Style.POINTILLISM)


async def test_a_photograph_and_a_painting_on_a_wall_are_flagged(model):
    with get_sample_data("grace_hopper.jpg") as file:
        [flag] = (await styled(model, picture=Image.open(file))).flags
    assert (flag.kind, "a photograph" in flag.detail) == ("not_artwork", True)
    hung = ImageOps.expand(ImageOps.expand(dotted_bay(Random(0)), 40, "saddlebrown"), 200, "linen")
    assert [flag.kind for flag in (await styled(model, picture=hung)).flags] == ["framed"]
