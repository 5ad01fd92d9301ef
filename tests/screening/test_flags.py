"""The flags of one picture, with the shipped weights."""

from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageFilter

from artjury.screening.fingerprint import Fingerprint
from artjury.screening.flags import screen
from artjury.screening.heads import shipped_weights
from artjury.training.screening.planting import empty_page, shaken
from tests.screening.pictures import painted, rendered


def screened(picture):
    """With the embedding of an average painting, so that only the pixels speak."""
    weights = shipped_weights()
    return screen(*rendered(picture), np.pad(weights["centre"], (0, 768)), weights)


def kinds(picture):
    return {flag.kind for flag in screened(picture).flags} - {"framed", "not_artwork"}


def faint_sketch():
    page = Image.new("RGB", (800, 600), (245, 243, 236))
    ImageDraw.Draw(page).ellipse((350, 250, 450, 330), outline=(190, 190, 190))
    return page


@pytest.mark.parametrize(
    ("picture", "expected"),
    [
        (painted(1), set()),
        (faint_sketch(), set()),
        (painted(1).filter(ImageFilter.GaussianBlur(4)), {"blurred"}),
        (shaken(painted(1), 1, Random(0)), {"blurred"}),
        (painted(1).resize((299, 200)), {"small"}),
        (painted(1).resize((300, 200)), set()),
        (Image.new("RGB", (900, 700), "white"), {"blank"}),
        (Image.new("RGB", (90, 70), "black"), {"blank", "small"}),
        (empty_page(painted(1), 1, Random(5)), {"blank"}),
    ],
)
def test_the_pixels_tell_blank_blurred_and_small(picture, expected):
    assert kinds(picture) == expected


def test_a_reason_gives_the_size_of_the_original():
    assert "only 120 by 90 pixels" in screened(painted(1).reduce(5)).flags[-1].detail


@settings(max_examples=25)
@given(st.integers(1, 900), st.integers(1, 900))
def test_a_picture_of_any_shape_is_screened(width, height):
    flags, fingerprint = screened(Image.effect_noise((width, height), 40).convert("RGB"))
    assert ("small" in {flag.kind for flag in flags}) == (max(width, height) < 300)
    assert Fingerprint.parse(fingerprint).text() == fingerprint
