"""The second look, with the real models and the shipped heads."""

import asyncio
import io
from random import Random

import pytest
import torch
from PIL import Image

from artjury.aeki.anchor import Looks, StyleHead
from artjury.checkpoint import load_checkpoint, save_checkpoint
from artjury.failures import Misconfigured
from artjury.pictures.rendition import render
from artjury.settings import Settings
from artjury.stages import style
from artjury.stages.resources import Resources
from artjury.vision.embedder import LARGE, Embedder
from artjury.vision.settings import ModelSettings
from artjury_contracts.messages import Ingested
from artjury_contracts.styles import Style
from artjury_contracts.upload import sending_of
from examples.draw_pictures import dotted_bay, drips


@pytest.fixture(scope="module")
def embedder():
    return Embedder.load(ModelSettings())


@pytest.fixture(scope="module")
def head():
    return StyleHead.load(ModelSettings())


@pytest.fixture(scope="module")
def plain_and_close(embedder, head):
    """Fading one style into another passes through a close call."""
    start, end = (
        paint(Random(0)).convert("RGB").resize((400, 300)) for paint in (dotted_bay, drips)
    )
    low, high, seen = 0, 1, []
    for _ in range(12):
        share = (low + high) / 2 if seen else 0
        Image.blend(start, end, share).save(file := io.BytesIO(), "BMP")
        seen.append(render(file.getvalue()))
        [ranking] = head.rank(vectors := embedder.embed([seen[-1].jpeg]))
        if head.second_look.is_due(vectors) == [True]:
            return seen[0], seen[-1]
        low, high = (share, high) if ranking[0].label is Style.POINTILLISM else (low, share)
    raise AssertionError("no close call")


async def anchors(embedder, head, renditions, given=None):
    resources = Resources(Settings())
    await resources.images.mark()
    stage = style.stage(resources, embedder, head)

    async def anchor(jpeg, image):
        await resources.images.put_rendition(image.sha256, jpeg)
        message = Ingested(id="work", sending=sending_of(1, 0, 0), image=image, style=given)
        [styled] = await stage.handle(message)
        return styled.style

    return await asyncio.gather(*(anchor(*rendition) for rendition in renditions))


async def test_the_stage_serves_what_training_measures(embedder, head, plain_and_close):
    jpegs = [rendition.jpeg for rendition in plain_and_close]
    models = embedder, Embedder.load(ModelSettings(), LARGE)
    both = torch.cat([torch.from_numpy(model.embed(jpegs)) for model in models], 1)
    looks = Looks.of(load_checkpoint("style"))
    assert (looks(both) != looks.first(both)).any(1).tolist() == [False, True]
    for anchor, chances in zip(
        await anchors(embedder, head, plain_and_close), looks(both).softmax(1), strict=True
    ):
        assert anchor.label is list(Style)[chances.argmax()]
        assert anchor.confidence == pytest.approx(float(chances.max()), abs=2e-3)


def test_a_style_without_training_pictures_is_never_overruled():
    arbiter, styles = Looks.of(load_checkpoint("style")).second, list(Style)
    # Each style in turn leads the next by a little.
    logits = 5 * torch.eye(16) + 4.9 * torch.eye(16).roll(1, 1)
    kept = {styles[k] for k in (~arbiter.is_due(logits, 0.2)).nonzero()}
    assert kept == {Style.OIL_PAINTING, Style.DIGITAL_ILLUSTRATION, Style.CHINESE_INK_WASH}
    assert not arbiter.is_due(logits, 0.05).any()


async def test_a_plain_call_or_a_given_style_never_loads_the_large_model(
    embedder, plain_and_close, monkeypatch
):
    monkeypatch.setattr(Embedder, "load", lambda *_: 1 / 0)
    head, (plain, close) = StyleHead.load(ModelSettings()), plain_and_close
    [guessed] = await anchors(embedder, head, [plain])
    [given] = await anchors(embedder, head, [close], Style.CUBISM)
    assert (guessed.label, given.label) == (Style.POINTILLISM, Style.CUBISM)
    with pytest.raises(ZeroDivisionError):
        await anchors(embedder, head, [close])


async def test_the_probe_finds_a_large_model_that_cannot_load(embedder, monkeypatch):
    monkeypatch.setattr(Embedder, "load", lambda *_: 1 / 0)
    resources = Resources(Settings())
    await resources.images.mark()
    with pytest.raises(ZeroDivisionError):
        await style.stage(resources, embedder, StyleHead.load(ModelSettings())).probe()


def test_the_large_model_is_fetched_at_the_start_and_only_if_it_may_be_asked(tmp_path, monkeypatch):
    def unreachable(name, **_):
        raise Misconfigured(name)

    monkeypatch.setattr("artjury.vision.embedder.fetch", unreachable)
    with pytest.raises(Misconfigured, match="siglip2-large"):
        StyleHead.load(ModelSettings())
    shipped, own = load_checkpoint("style"), tmp_path / "own.safetensors"
    alone = shipped.provenance.model_copy(update={"second_embedder": None})
    save_checkpoint(own, Looks(shipped.head("style")).tensors(), alone)
    for settings in ModelSettings(close_call=0), ModelSettings(style_checkpoint=own):
        assert StyleHead.load(settings).second_look is None
