"""Speed costs no accuracy: real models and the shipped heads, against timm and transformers."""

import io
import random

import pytest
import torch
from PIL import Image

from artjury.aansps.backbone import Backbone
from artjury.aansps.scorer import Heads
from artjury.aeki.anchor import StyleHead
from artjury.settings.models import ModelSettings
from artjury.vision.checkpoint import load_checkpoint
from artjury.vision.embedder import Embedder
from artjury_loadtest.bench.plain_script import PlainModels
from examples.draw_pictures import dotted_bay, drips, misty_peaks

TOLERANCE = 0.1  # On the scale from 0 to 10.


@pytest.fixture(scope="module")
def jpegs():
    sizes = {dotted_bay: (800, 600), misty_peaks: (531, 800), drips: (500, 390)}
    files = {paint: io.BytesIO() for paint in sizes}
    for paint, file in files.items():
        paint(random.Random(0)).convert("RGB").resize(sizes[paint]).save(file, "JPEG", quality=90)
    return [file.getvalue() for file in files.values()]


@pytest.fixture(scope="module")
def plain(jpegs):
    models = PlainModels()
    return torch.cat([torch.cat(models.look(Image.open(io.BytesIO(j))), 1) for j in jpegs])


def features(jpegs, **settings):
    embeddings = Embedder.load(ModelSettings(**settings)).embed(jpegs)
    pooled = Backbone.load(ModelSettings(**settings)).features(jpegs)
    return torch.cat([torch.from_numpy(embeddings), pooled], 1)


@pytest.mark.parametrize("private_calls", ["present", "gone", "changed"])
def test_in_fp32_the_tuned_models_are_the_libraries_own(jpegs, plain, private_calls, monkeypatch):
    if private_calls == "gone":
        monkeypatch.setattr(torch.ops, "mkldnn", object())
    elif private_calls == "changed":
        monkeypatch.setattr(torch.ops.mkldnn, "_convolution_pointwise", lambda x: x)
    tuned = features(jpegs, device="cpu", precision="fp32")
    torch.testing.assert_close(tuned, plain, atol=1e-4, rtol=1e-4)


def test_a_torch_without_the_int8_calls_embeds_in_floats(jpegs, plain, monkeypatch):
    monkeypatch.setattr(torch.ops, "onednn", object())
    embedding = torch.from_numpy(Embedder.load(ModelSettings()).embed(jpegs[:1]))[0]
    assert embedding @ plain[0, : len(embedding)] > 2 * 0.999


@pytest.mark.parametrize("compile", [False, True][: 1 + torch.cuda.is_available()])
def test_low_precision_keeps_every_score_and_style(jpegs, plain, compile):
    tuned = features(jpegs, compile=compile)
    heads, styles = Heads(load_checkpoint("aansps")), StyleHead.load(ModelSettings())
    assert (heads.scores(tuned) - heads.scores(plain)).abs().max() < TOLERANCE
    ours, theirs = ([guess.label for guess, *_ in styles.rank(x.numpy())] for x in (tuned, plain))
    assert ours == theirs


def test_on_a_cpu_a_picture_is_the_same_to_the_bit_alone_or_in_a_batch(jpegs):
    assert torch.equal(features(jpegs[1:2], device="cpu"), features(jpegs, device="cpu")[1:2])
