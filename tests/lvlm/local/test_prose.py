import io
import re

import pytest
from PIL import Image

from artjury.lvlm.local.prose import Prose, absent_colours


def flat(colour):
    Image.new("RGB", (40, 30), colour).save(jpeg := io.BytesIO(), "JPEG")
    return jpeg.getvalue()


@pytest.mark.parametrize(
    ("colour", "present", "absent"),
    [
        ("gray", set(), {"red", "blue", "greens", "gold", "brown"}),
        ("crimson", {"red", "pink"}, {"blue", "green"}),
        ("#2b1a0c", {"brown"}, {"blue", "purple"}),
        ("#dbe6f5", {"blue"}, {"red", "yellow"}),
    ],
)
def test_a_colour_is_denied_only_if_the_picture_lacks_it(colour, present, absent):
    denied = absent_colours(flat(colour))
    assert absent <= denied
    assert not present & denied


@pytest.mark.parametrize(
    ("text", "allowed"),
    [
        (" red fence", True),
        (" red fence.", True),
        (" fence and the blue", False),
        (" various", False),
        (" battle of Agincourt", False),
        (" fence and the fence", False),
        (" fence and the gate and the", True),
        (" fence and the.", False),
        (" fence\n", False),
        (" tall wooden garden gate", False),
    ],
)
def test_the_next_word_is_no_filler_name_repeat_or_absent_colour(text, allowed):
    prose = Prose(flat("red"))
    prose.note(" a tall wooden garden gate")
    *pieces, piece = re.findall(r" \w+|\W", text)
    assert prose.allows(pieces, piece) is allowed


@pytest.mark.parametrize(
    ("text", "ending"),
    [
        (" fence and the grass.", " fence and the grass."),
        (" fence and the grass, creating", " fence and the grass."),
        (" fence and the grass, which", " fence and the grass."),
        (" fence and the grass, with the background.", " fence and the grass."),
        (" fence and the gra", None),
        (" fence and the possibly", None),
        (" fence.", None),
        (" purples and the grass.", None),
    ],
)
def test_a_sentence_is_kept_only_if_whole_and_loses_its_padding(text, ending):
    opening = "The contrast is between the"
    assert Prose(flat("red")).sentence(opening, text) == (ending and opening + ending)
