import random
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from artjury.evidence.features import direction
from artjury.evidence.feedback import feedback_for
from artjury.evidence.measure import measure
from artjury.evidence.observations import observations
from artjury.evidence.references import Comparison, summarise
from artjury.study.alterations import altered, mirror
from artjury_contracts.evidence import Evidence
from artjury_contracts.styles import Principle, Style
from tests.evidence.scenes import disc, evaluation, jpeg, painting, pencil_drawing, stripes


def flat(colour):
    return measure(jpeg(Image.new("RGB", (200, 150), colour)))


def test_the_palette_gives_each_colour_its_share():
    picture = Image.new("RGB", (800, 400), "#27476e")
    picture.paste("#e8b020", (0, 0, 200, 400))
    large, small, *rest = measure(jpeg(picture)).palette
    for swatch, colour, share in (large, [39, 71, 110], 0.75), (small, [232, 176, 32], 0.25):
        assert list(bytes.fromhex(swatch.color[1:])) == pytest.approx(colour, abs=4)
        assert swatch.share == pytest.approx(share, abs=0.04)
    assert sum(swatch.share for swatch in rest) < 0.05


@pytest.mark.parametrize(
    "name",
    ["red", "yellow", "green", "blue", "purple", "pink", "black", "white", "grey", "olive"],
)
def test_a_web_colour_gets_its_own_name(name):
    assert flat(name).color.named[0].name == name


def test_warmth_rises_from_blue_through_brown_to_orange():
    blue, brown, orange = (flat(name).color.warmth for name in ("blue", "#6b5040", "#f07010"))
    assert blue < brown < orange


def test_tones_are_those_of_the_darkest_and_lightest_areas():
    tone = measure(stripes(0)).tone
    assert tone.darkest < 3 and tone.lightest > 97
    assert tone.steps[0] < 10 and tone.steps[-1] > 90
    assert flat("#777").tone.contrast < 1


@pytest.mark.parametrize("x, y", [(0.25, 0.25), (0.75, 0.6), (0.5, 0.5)])
def test_the_focus_and_the_weight_follow_a_lone_shape(x, y):
    balance = measure(disc(x, y)).balance
    assert (balance.focus.x, balance.focus.y) == pytest.approx((x, y), abs=0.15)  # Its radius.
    assert (balance.weight.x, balance.weight.y) == pytest.approx((x, y), abs=0.05)
    assert (balance.symmetry > 0.9) == (x == 0.5)


@pytest.mark.parametrize(
    "degrees, share, word",
    [
        (0, "horizontal", "horizontal"),
        (45, "rising", "diagonal"),
        (90, "vertical", "vertical"),
        (135, "falling", "diagonal"),
    ],
)
def test_stripes_have_their_direction_and_repeat(degrees, share, word):
    evidence = measure(stripes(degrees))
    assert getattr(evidence.lines, share) > 0.9 and direction(evidence) == word
    assert evidence.lines.repetition > 0.3 > measure(disc()).lines.repetition


def test_a_painting_is_busier_than_a_drawing_or_a_blank():
    busy, spare = measure(painting(0)).detail, measure(pencil_drawing()).detail
    assert busy.busyness > spare.busyness >= flat("grey").detail.busyness
    assert busy.quiet < spare.quiet < flat("grey").detail.quiet


def test_mirroring_swaps_left_and_right_and_nothing_else():
    def words(picture):
        comparison = Comparison(measure(picture), None)
        feedback = feedback_for(evaluation(picture), "student")
        said = [each for p in Principle for each in observations(p, comparison, True)]
        return " ".join([*said, feedback.strength.text, feedback.next_step.text])

    left, right = words(disc()), words(altered(disc(), mirror))
    assert "upper left" in left
    assert left == re.sub(r"\b(left)|\bright", lambda side: "right" if side[1] else "left", right)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    st.sampled_from([1, 2, 9, 130, 800]),
    st.sampled_from([1, 3, 64, 800]),
    st.sampled_from(["RGB", "L"]),
    st.integers(1, 12),
    st.integers(),
)
def test_any_rendition_gets_valid_evidence_and_feedback(width, height, mode, cells, seed):
    noise = Image.frombytes("RGB", (cells, cells), random.Random(seed).randbytes(3 * cells**2))
    work = evaluation(jpeg(noise.resize((width, height), Image.Resampling.NEAREST).convert(mode)))
    assert Evidence.model_validate_json(work.evidence.model_dump_json()) == work.evidence
    assert sum(swatch.share for swatch in work.evidence.palette) == pytest.approx(1, abs=0.03)
    feedback = feedback_for(work, "child")
    assert feedback.strength.about != feedback.next_step.about
    for principle in Principle:
        said = observations(principle, Comparison(work.evidence, Style.CUBISM), True)
        assert all(sentence[0].isupper() and sentence.endswith(".") for sentence in said)


def test_references_leave_out_small_styles_and_monochromes():
    colourful, grey = measure(painting(0)), measure(stripes(0))
    references = summarise({Style.FAUVISM: [colourful, grey] * 20, Style.CUBISM: [colourful] * 3})
    assert references.keys() == {"all", "fauvism"}
    assert set(references["fauvism"]["peak_chroma"]) == {colourful.color.peak_chroma}


def test_a_work_is_compared_with_its_style_if_that_has_references():
    evidence = flat("#555")
    baroque, ink = (Comparison(evidence, Style(name)) for name in ("baroque", "ink wash"))
    assert ink.shortfall("peak_chroma") < baroque.shortfall("peak_chroma")
    assert Comparison(evidence, Style.DIGITAL_ILLUSTRATION).style is None
