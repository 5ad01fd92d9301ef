import re

import pytest

from artjury.aeki.compiler import Compiler
from artjury.aeki.overall import weigh
from artjury.evidence.feedback import feedback_for
from artjury.settings.aeki import AekiSettings
from artjury.study.alterations import FAULTS, altered
from artjury_contracts.evaluation import Aansps, Call, Evaluation, StyleAnchor
from artjury_contracts.messages import Critique
from artjury_contracts.styles import Principle, Style
from artjury_contracts.upload import EARLIEST
from tests.evidence.scenes import disc, evaluation, painting, pencil_drawing, stripes


def anchor(style):
    return StyleAnchor(label=style, confidence=1, uncertain=False)


def next_step(picture, **fields):
    return feedback_for(evaluation(picture, **fields), "student").next_step.about


@pytest.mark.parametrize("about, method", [(a, m) for a in FAULTS for m in FAULTS[a]])
def test_the_next_step_is_about_what_was_spoilt(about, method):
    assert next_step(altered(painting(1), method)) == about


def test_doing_without_colour_is_not_held_against_a_drawing():
    grey = altered(painting(1), FAULTS["color"][1])
    sketch = Aansps(
        category="sketch/classicism/portrait",
        category_chosen_by="upload",
        total=5,
        attributes={},
        basis={"total": "human-rated"},
        model="",
        checkpoint="",
    )
    assert next_step(pencil_drawing()) != "color"
    assert next_step(grey, aansps=sketch) != "color"
    assert next_step(grey, style=anchor(Style.CHINESE_INK_WASH)) != "color"


def test_a_curator_gets_no_next_step_and_a_child_plainer_words():
    work = evaluation(disc(), style=anchor(Style.FAUVISM))
    curator, student, child = (feedback_for(work, a) for a in ("curator", "student", "child"))
    assert curator.next_step is None and curator.strength == student.strength
    assert child.next_step.about == student.next_step.about
    assert len(child.next_step.text) < len(student.next_step.text)
    assert not re.search(r"\d|Fauv", child.strength.text + child.next_step.text)


def test_a_principle_that_scored_low_is_not_praised():
    assert feedback_for(evaluation(stripes(45)), "curator").strength.about == "rhythm"
    scores = dict.fromkeys(Principle, 75) | {Principle.RHYTHM_FLOW: 40}
    critique = Critique(sub_scores=scores, text="-", provider="", model="", call=Call())
    aeki = weigh(Compiler(AekiSettings()).compile(anchor(Style.CUBISM)), critique)
    assert feedback_for(evaluation(stripes(45), aeki=aeki), "curator").strength.about != "rhythm"


def test_there_is_no_feedback_without_evidence():
    assert feedback_for(Evaluation(id="old", sending=EARLIEST), "student") is None
