"""The default model itself, on pictures drawn here."""

import io
import re

import pytest
from PIL import Image, ImageDraw, ImageEnhance

from artjury.aeki.compiler import Compiler
from artjury.lvlm.local.model import LocalModel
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


def circles():
    picture = Image.new("RGB", (600, 600), "white")
    for radius in range(280, 0, -40):
        ImageDraw.Draw(picture).circle((300, 300), radius, "black" if radius % 80 else "white")
    return picture


def jpeg(picture):
    picture.save(file := io.BytesIO(), "JPEG", quality=90)
    return file.getvalue()


def instruction(style):
    anchor = StyleAnchor(label=style, confidence=1, uncertain=not style)
    return Compiler(AekiSettings()).compile(anchor)


def paragraph(critique, principle):
    [found] = [
        p for p in critique.text.split("\n\n") if p.startswith(principle.caption.capitalize())
    ]
    return found


@pytest.fixture(scope="module")
def model():
    return LocalModel.load(None, ModelSettings())


@pytest.fixture(scope="module")
def critiques(model):
    washed_out = ImageEnhance.Color(ImageEnhance.Contrast(house()).enhance(0.3)).enhance(0.3)
    pictures = {"house": house(), "washed out": washed_out, "circles": circles()}
    instructions = map(instruction, ["impressionism", "impressionism", "chinese_ink_wash"])
    found = model.critique(list(map(jpeg, pictures.values())), list(instructions))
    return dict(zip(pictures, found, strict=True))


def test_each_critique_is_about_its_own_picture(critiques):
    assert {"house", "red"} <= set(re.findall(r"\w+", critiques["house"].text))
    assert re.search("circle|spiral", critiques["circles"].text)
    assert not re.search(r"house|\bred\b|blue|green", critiques["circles"].text)


def test_every_principle_gets_whole_sentences_and_none_comes_twice(critiques):
    for critique in critiques.values():
        assert all(paragraph(critique, principle).endswith(".") for principle in Principle)
        sentences = re.split(r"(?<=\.)\s+", critique.text)
        assert len(set(sentences)) == len(sentences) > 8


def test_the_heaviest_principle_comes_first_and_at_more_length(critiques):
    for name, heavy, light in [
        ("house", Principle.CONTRAST_HARMONY, Principle.VARIETY_UNITY),
        ("circles", Principle.RHYTHM_FLOW, Principle.CONTRAST_HARMONY),
    ]:
        critique = critiques[name]
        assert critique.text.split("\n\n")[1] == paragraph(critique, heavy)
        assert paragraph(critique, heavy).count(".") > paragraph(critique, light).count(".")


def test_washing_a_picture_out_costs_contrast_more_than_balance(critiques):
    before, after = critiques["house"].sub_scores, critiques["washed out"].sub_scores
    loss = {principle: before[principle] - after[principle] for principle in Principle}
    assert loss[Principle.CONTRAST_HARMONY] > max(10, loss[Principle.SYMMETRY_BALANCE])


def test_a_picture_scores_the_same_alone_as_in_a_batch(model, critiques):
    [alone] = model.critique([jpeg(house())], [instruction("impressionism")])
    assert alone.sub_scores == critiques["house"].sub_scores


def test_the_style_guess_is_a_share_of_all_16(model):
    guesses = [model.anchor(jpeg(picture)) for picture in (house(), circles())]
    assert all(1 / 16 < guess.confidence < 1 for guess in guesses)
    assert guesses[0] != guesses[1]
