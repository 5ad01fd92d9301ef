"""The default model itself, on pictures drawn here."""

import io

import pytest
from PIL import Image, ImageDraw, ImageEnhance

from artjury.aeki.anchor import StyleModel
from artjury.aeki.compiler import Compiler
from artjury.lvlm.local.critic import LocalCritic
from artjury.lvlm.local.model import LocalModel
from artjury.lvlm.local.subjects import propose
from artjury.settings.aeki import AekiSettings
from artjury.settings.models import ModelSettings
from artjury_contracts.evaluation import StyleAnchor
from artjury_contracts.styles import Principle


def house():
    picture = Image.new("RGB", (640, 480), "#4aa3e8")
    draw = ImageDraw.Draw(picture)
    draw.rectangle((0, 340, 640, 480), "#2f8f3a")
    draw.ellipse((490, 40, 590, 140), "#ffd81e")
    draw.rectangle((200, 220, 420, 380), "#c8281e")
    draw.polygon([(180, 220), (310, 110), (440, 220)], "#3a2412")
    draw.rectangle((290, 300, 335, 380), "#3a2412")
    draw.rectangle((225, 250, 270, 295), "white")
    return picture


def jpeg(picture):
    picture.save(file := io.BytesIO(), "JPEG", quality=90)
    return file.getvalue()


def instruction(style):
    anchor = StyleAnchor(label=style, confidence=1, uncertain=not style)
    return Compiler(AekiSettings()).compile(anchor)


@pytest.fixture(scope="module")
def model():
    return LocalModel.load(None, ModelSettings())


@pytest.fixture(scope="module")
def judgement(model):
    return model.judge(jpeg(house()), instruction("impressionism"), ["a house"])


def test_both_models_see_a_house(judgement):
    [prediction] = StyleModel.load(ModelSettings()).predict([jpeg(house())])
    assert propose(prediction.embedding)[-1] == judgement.subject == "a house"


def test_a_proposed_subject_that_is_not_there_is_not_named(model, judgement):
    other = model.judge(jpeg(house()), instruction("impressionism"), ["several people", "a crowd"])
    assert other.subject is None
    assert other.sub_scores == pytest.approx(judgement.sub_scores, abs=1)


def test_washing_a_picture_out_costs_contrast_more_than_balance(model, judgement):
    washed_out = ImageEnhance.Color(ImageEnhance.Contrast(house()).enhance(0.3)).enhance(0.3)
    after, _ = model.judge(jpeg(washed_out), instruction("impressionism"), [])
    loss = {each: judgement.sub_scores[each] - after[each] for each in Principle}
    assert loss[Principle.CONTRAST_HARMONY] > max(10, loss[Principle.SYMMETRY_BALANCE])


def test_fp32_scores_nearly_alike_and_shares_no_cached_answers(model, judgement):
    exact = LocalModel.load(None, ModelSettings(precision="fp32"))
    if exact.precision == model.precision:
        pytest.skip("This processor has no faster number format.")
    assert LocalCritic(exact).identity != LocalCritic(model).identity
    scores, _ = exact.judge(jpeg(house()), instruction("impressionism"), [])
    assert scores == pytest.approx(judgement.sub_scores, abs=3)


def test_the_style_guess_is_a_share_of_all_16(model):
    assert 1 / 16 < model.anchor(jpeg(house())).confidence < 1
