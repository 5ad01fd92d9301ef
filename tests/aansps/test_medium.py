import io

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw

from artjury.aansps.medium import has_colour, possible_media
from artjury_contracts.evaluation import StyleAnchor
from artjury_contracts.styles import Style


def anchor(style=None, uncertain=False):
    return StyleAnchor(label=style, confidence=0.6, uncertain=uncertain)


@pytest.mark.parametrize(
    ("written", "style", "media"),
    [
        ("Oil on canvas", None, "oil"),
        ("Öl auf Leinwand", None, "oil"),
        ("Graphite on ivory wove paper", None, "sketch"),
        ("Coloured pencil", None, "oil chinese"),
        ("Watercolor over graphite", Style.WATERCOLOR, "oil"),
        ("Ink and color on silk", Style.CHINESE_INK_WASH, "chinese"),
        ("Hanging scroll; ink on paper", None, "chinese"),
        ("Pen and brown ink", Style.CHINESE_INK_WASH, "sketch"),
        ("Gold foil, soil", Style.BAROQUE, "oil sketch chinese"),
        (None, Style.WATERCOLOR, "oil"),
    ],
)
def test_the_catalogue_comes_first_and_the_style_narrows_it(written, style, media):
    assert possible_media(written, anchor(style)) == set(media.split())


@given(st.text(), st.sampled_from(Style))
def test_some_medium_is_always_left_and_an_uncertain_style_rules_out_none(written, style):
    unstyled = possible_media(written, anchor())
    assert set() < possible_media(written, anchor(style)) <= unstyled
    assert possible_media(written, anchor(style, uncertain=True)) == unstyled


@pytest.mark.parametrize(
    ("paper", "ink", "fill", "coloured"),
    [
        ("white", "black", "grey", False),
        ("wheat", "saddlebrown", None, False),
        ("white", "black", "tomato", True),
        ("wheat", "saddlebrown", "steelblue", True),
    ],
)
def test_one_tint_is_no_colour_but_a_small_filled_shape_is(paper, ink, fill, coloured):
    picture = Image.new("RGB", (800, 600), paper)
    pen = ImageDraw.Draw(picture)
    pen.rectangle((100, 100, 700, 500), outline=ink, width=20)
    pen.ellipse((350, 250, 450, 350), fill, ink, 6)
    picture.save(saved := io.BytesIO(), "JPEG")
    assert has_colour(saved.getvalue()) is coloured
