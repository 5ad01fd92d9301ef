import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from artjury.aeki.compiler import Compiler
from artjury.aeki.overall import weigh
from artjury.settings.aeki import AekiSettings
from artjury_contracts.evaluation import Call, StyleAnchor, StyleGuess
from artjury_contracts.messages import Critique
from artjury_contracts.styles import Principle, Style

COMPILER = Compiler(AekiSettings())


def weighed(style, scores, *runners_up):
    guesses = [StyleGuess(label=label, confidence=0.1) for label in runners_up]
    anchor = StyleAnchor(label=style, confidence=0.8, uncertain=False, runners_up=guesses)
    sub_scores = dict(zip(Principle, scores, strict=True))
    critique = Critique(sub_scores=sub_scores, text="Fine.", provider="p", model="m", call=Call())
    return weigh(COMPILER.compile(anchor), critique)


def test_the_overall_score_is_equation_9():
    aeki = weighed("impressionism", [88, 80, 70, 75])
    assert aeki.overall == 81.5
    assert aeki.matrix.startswith("table1@")


def test_the_runners_up_say_how_far_the_score_would_move():
    aeki = weighed("impressionism", [88, 80, 70, 75], "renaissance", "fauvism")
    assert [(other.style, other.overall, other.change) for other in aeki.alternatives] == [
        ("renaissance", 76.35, -5.15),
        ("fauvism", 81.6, 0.1),
    ]


@pytest.mark.parametrize("style", Style)
def test_full_marks_give_exactly_100(style):
    assert weighed(style, [100] * 4).overall == 100


@settings(derandomize=True, deadline=None)
@given(st.sampled_from(Style), st.lists(st.integers(0, 100), min_size=4, max_size=4))
def test_the_overall_score_lies_between_the_lowest_and_highest_sub_score(style, scores):
    assert min(scores) <= weighed(style, scores).overall <= max(scores)
