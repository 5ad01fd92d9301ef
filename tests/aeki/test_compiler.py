import subprocess
import sys

import pytest
from pydantic import ValidationError

from artjury.aeki.compiler import Compiler
from artjury.lvlm.vocabulary import STYLE_NAMES
from artjury.settings.aeki import AekiSettings
from artjury_contracts.evaluation import StyleAnchor
from artjury_contracts.messages import Readership
from artjury_contracts.styles import Principle, Style

CONTRAST, RHYTHM, BALANCE, VARIETY = Principle


def compiled(style, *, uncertain=False, **settings):
    anchor = StyleAnchor(label=style, confidence=0.6, uncertain=uncertain)
    return Compiler(AekiSettings(**settings)).compile(anchor)


def told(instruction, directive):
    lines = [line for line in instruction.text.splitlines() if directive in line]
    return [p for p in Principle if any(p.caption in line for line in lines)]


@pytest.mark.parametrize(
    ("style", "settings", "emphasised", "suppressed"),
    [
        ("impressionism", {}, [CONTRAST], [VARIETY]),
        ("chinese_ink_wash", {}, [RHYTHM], [CONTRAST, VARIETY]),
        # Baroque is 0.35, 0.25, 0.25, 0.15: three of its weights lie on a threshold.
        ("baroque", {}, [CONTRAST], []),
        ("baroque", {"theta_high": 0.249999}, [CONTRAST, RHYTHM, BALANCE], []),
        ("baroque", {"theta_high": 0.35}, [], []),
        ("baroque", {"theta_low": 0.150001}, [CONTRAST], [VARIETY]),
        ("realism", {}, [BALANCE, VARIETY], []),
    ],
)
def test_directives_need_a_weight_strictly_past_a_threshold(
    style, settings, emphasised, suppressed
):
    instruction = compiled(style, **settings)
    assert instruction.emphasised == told(instruction, "High priority") == emphasised
    assert instruction.suppressed == told(instruction, "Low priority") == suppressed


@pytest.mark.parametrize("style", Style)
def test_the_instruction_gives_role_anchor_principles_and_format_in_order(style):
    text = compiled(style).text
    parts = ["art historian", STYLE_NAMES[style], *(p.caption for p in Principle), "JSON"]
    assert sorted(parts, key=text.index) == parts


@pytest.mark.parametrize("label", [Style.CUBISM, None])
def test_an_uncertain_work_gets_neutral_weights_no_style_and_no_directive(label):
    instruction = compiled(label, uncertain=True)
    assert list(instruction.weights.values()) == [0.25] * 4
    assert instruction.style is None
    assert instruction.emphasised == instruction.suppressed == []
    assert not any(name in instruction.text for name in [*STYLE_NAMES.values(), "Style_Anchor"])
    assert list(instruction.alternatives) == ([label] if label else [])


def test_the_version_changes_when_the_text_does_and_only_then():
    assert compiled("baroque").version == compiled("baroque", theta_high=0.3).version
    assert compiled("baroque").version != compiled("baroque", theta_high=0.2).version


def test_crossed_thresholds_are_refused():
    with pytest.raises(ValidationError, match="theta_low must not be above"):
        AekiSettings(theta_low=0.3)


def test_compiling_and_weighing_load_no_heavy_library():
    script = (
        "import sys, artjury.aeki.overall; from artjury.aeki.compiler import *;"
        "Compiler(AekiSettings()); print({'numpy', 'torch', 'openpyxl'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_an_audience_or_a_language_adds_to_the_instruction_and_changes_its_version():
    anchor = StyleAnchor(label="baroque", confidence=1, uncertain=False)
    readers = [{}, {"audience": "student"}, {"audience": "child"}, {"language": "French"}]
    plain, *others = [Compiler(AekiSettings()).compile(anchor, Readership(**r)) for r in readers]
    assert plain.text == compiled("baroque").text
    assert len({each.version for each in [plain, *others]}) == 4
    for other, word in zip(others, ["student", "child", "French"], strict=True):
        [added] = set(other.text.split("\n\n")) ^ set(plain.text.split("\n\n"))
        assert word in added and other.weights == plain.weights
