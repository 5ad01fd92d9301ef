"""The shipped checkpoints, with the real models, on pictures that they never saw."""

import io
import math
from random import Random

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw
from safetensors.torch import save_file

from artjury.aansps.scorer import SCORES, Heads, Scorer, on_scale
from artjury.aeki.anchor import StyleHead
from artjury.settings.models import ModelSettings
from artjury.training import prompts
from artjury.training.degradations import TAUGHT, UNSEEN, resave
from artjury.training.features import View
from artjury.training.style_prompts import style_prior
from artjury.vision.checkpoint import SHIPPED, Head, load_checkpoint, save_checkpoint
from artjury_contracts.categories import Attribute, Category, Medium
from artjury_contracts.failures import Misconfigured
from artjury_contracts.messages import Embedding
from artjury_contracts.styles import Style
from examples.draw_pictures import dotted_bay, drips, misty_peaks


@pytest.fixture(scope="module")
def drawn(tmp_path_factory):
    folder = tmp_path_factory.mktemp("drawn")
    paths = {paint: folder / f"{paint.__name__}.png" for paint in (dotted_bay, drips, misty_peaks)}
    for paint, path in paths.items():
        paint(Random(0)).save(path)
    return paths


@pytest.fixture(scope="module")
def scores(extractor):
    return lambda *views: Heads(load_checkpoint("aansps")).scores(extractor.features(views))


def test_together_they_are_under_10_mb():
    assert 0 < sum(path.stat().st_size for path in SHIPPED.glob("*.safetensors")) < 10**7


def test_styles_with_and_without_training_pictures_are_named(extractor, drawn):
    embeddings = extractor.embeddings([View(path) for path in drawn.values()])
    rankings = StyleHead.load(ModelSettings()).rank(embeddings.numpy())
    expected = [Style.POINTILLISM, Style.ABSTRACT_EXPRESSIONISM, Style.CHINESE_INK_WASH]
    assert [ranking[0].label for ranking in rankings] == expected
    for ranking in rankings:
        assert {guess.label for guess in ranking} == set(Style)
        assert sum(guess.confidence for guess in ranking) <= 1.001


def test_a_blank_page_and_a_doodle_are_in_none_of_the_styles(extractor, tmp_path):
    page = Image.new("RGB", (400, 400), "white")
    page.save(tmp_path / "blank.png")
    pen = ImageDraw.Draw(page)
    pen.ellipse((150, 50, 250, 150), outline="black", width=5)
    pen.line([(120, 350), (200, 260), (200, 150), (200, 260), (280, 350)], "black", 5)
    page.save(tmp_path / "doodle.png")
    embeddings = extractor.embeddings([View(path) for path in tmp_path.iterdir()]).numpy()
    for ranking in StyleHead.load(ModelSettings()).rank(embeddings):
        assert sum(guess.confidence for guess in ranking) < 0.5


def test_checkpoints_without_prompts_a_17th_output_or_a_fade_still_serve(tmp_path):
    def written_before(kind, heads):
        tensors = {k: v for name, head in heads.items() for k, v in head.tensors(name).items()}
        kept = {name: tensor for name, tensor in tensors.items() if "familiar" not in name}
        save_checkpoint(tmp_path / kind, kept, load_checkpoint(kind).provenance)
        return load_checkpoint(kind, tmp_path / kind)

    style = Head.linear(torch.eye(1536, 16), torch.zeros(16))
    features = 3 * torch.eye(16, 1536)[list(Style).index(Style.CUBISM), None]
    [[best, *_]] = StyleHead(written_before("style", {"style": style})).rank(features.numpy())
    assert (best.label, best.confidence) == (Style.CUBISM, round(math.e**3 / (math.e**3 + 15), 4))
    near = torch.tensor([[(-math.log(0.55)) ** 0.5]])
    scores = Head(torch.zeros(1, 11), torch.full([11], 5.0), torch.ones(1), near, torch.ones(1, 11))
    heads = Heads(written_before("aansps", {"scores": scores, "category": style}))
    assert heads.scores(features)[0, 0] == pytest.approx(5 + 0.55 * math.tanh(1))


def test_a_coloured_drawing_keeps_its_colour_score(extractor, tmp_path):
    picture = Image.new("RGB", (400, 400), "white")
    pen = ImageDraw.Draw(picture)
    for name, fill in (("plain", None), ("coloured", "tomato")):
        pen.polygon([(100, 200), (200, 90), (300, 200)], fill, "dimgrey", 3)
        picture.save(tmp_path / f"{name}.png")
    views = [View(tmp_path / f"{name}.png") for name in ("plain", "coloured", "plain")]
    vectors = extractor.embeddings(views).numpy().astype("<f2")
    plain, coloured, painted = Scorer(load_checkpoint("aansps"), extractor.backbone).score(
        [view.jpeg() for view in views],
        [Embedding(model=extractor.embedder.name, vector=vector.tobytes()) for vector in vectors],
        [None] * 3,
        [{Medium.SKETCH}, {Medium.SKETCH}, {Medium.OIL}],
    )
    assert [work.attributes["color"] is None for work in (plain, coloured, painted)] == [1, 0, 0]


@pytest.mark.parametrize("aim", UNSEEN)
def test_damage_lowers_its_own_attribute_more_than_the_others(scores, drawn, aim):
    assert not set(UNSEEN[aim]) & set(TAUGHT[aim])
    path = drawn[dotted_bay]
    whole, *damaged = scores(View(path), *(View(path, method, 0.9) for method in UNSEEN[aim]))
    for drops in whole - torch.stack(damaged):
        assert drops[SCORES.index(aim)] > max(0.3, drops[1:].mean())


def test_saving_a_picture_again_hardly_moves_its_total(scores, drawn):
    for path in drawn.values():
        before, after = scores(View(path), View(path, resave, 0.5))[:, 0]
        assert abs(before - after) < 0.3


def test_only_what_applies_to_the_category_is_scored(extractor, drawn):
    jpeg = View(drawn[misty_peaks]).jpeg()
    vector = extractor.embedder.embed([jpeg]).astype("<f2").tobytes()
    embedding = Embedding(model=extractor.embedder.name, vector=vector)
    scorer = Scorer(load_checkpoint("aansps"), extractor.backbone)
    sketch = Category.SKETCH_ROMANTICISM_PORTRAIT
    inferred, told = scorer.score([jpeg] * 2, [embedding] * 2, [None, sketch])
    assert inferred.category.startswith("chinese")
    assert (inferred.category_chosen_by, told.category_chosen_by) == ("model", "upload")
    assert tuple(name for name in Attribute if told.attributes[name]) == sketch.attributes
    assert told.basis == {"total": "human-rated"} | dict.fromkeys(
        sketch.attributes, "model-labelled"
    )
    with pytest.raises(Misconfigured, match="embeds with another"):
        scorer.score([jpeg], [Embedding(model="another", vector=vector)], [None])
    with pytest.raises(ValueError, match="finite"):
        scorer.score(
            [jpeg], [embedding.model_copy(update={"vector": b"\xff" * len(vector)})], [None]
        )


@given(st.floats(-50, 50), st.floats(0.01, 5))
def test_the_scale_keeps_the_order_and_leaves_its_middle_alone(output, more):
    low, high = on_scale(torch.tensor([output, output + more], dtype=torch.float64)).tolist()
    assert 0 < low < high < 10
    assert low == output or not 1 <= output <= 9


def test_a_wrong_checkpoint_is_refused_with_the_cause(tmp_path):
    _, tensors, provenance = load_checkpoint("style")
    (tmp_path / "text").write_text("weights")
    save_file(tensors, tmp_path / "foreign")
    save_checkpoint(tmp_path / "kind", tensors, provenance.model_copy(update={"kind": "aansps"}))
    save_checkpoint(tmp_path / "old", tensors, provenance.model_copy(update={"embedder": "clip"}))
    save_checkpoint(tmp_path / "nan", tensors | {"style.bias": torch.zeros(17) / 0}, provenance)
    causes = {
        "text": "cannot be read",
        "foreign": "not written by",
        "kind": "for aansps, not for style",
        "old": "fitted to clip",
        "nan": "not finite",
    }
    for name, cause in causes.items():
        with pytest.raises(Misconfigured, match=cause):
            load_checkpoint("style", tmp_path / name)


def test_every_style_category_and_score_has_prompts_of_its_own():
    def embed(texts):
        return torch.tensor([[Random(f"{text}{i}").random() for i in range(4)] for text in texts])

    directions = [
        style_prior(embed)(torch.eye(4) / 10),
        prompts.category_prior(embed).weight,
        prompts.attribute_directions(embed),
    ]
    distinct = [columns.unique(dim=1).shape[1] for columns in directions]
    assert distinct == [len(Style) + 1, len(Category), len(Attribute)]


@pytest.mark.parametrize("method", [way for ways in TAUGHT.values() for way in ways])
def test_a_degradation_is_the_same_every_time_and_changes_the_picture(drawn, method):
    view = View(drawn[drips], method, 0.5)
    assert view.jpeg() == view.jpeg() != View(view.path).jpeg()
    assert Image.open(io.BytesIO(view.jpeg())).width == 800
