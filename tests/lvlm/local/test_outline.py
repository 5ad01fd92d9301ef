from artjury.aeki.compiler import Compiler
from artjury.lvlm.local.outline import assemble, questions_for
from artjury.lvlm.local.questions import REMARKS
from artjury.settings.aeki import AekiSettings
from artjury_contracts.evaluation import StyleAnchor
from artjury_contracts.styles import Principle

INK_WASH = Compiler(AekiSettings()).compile(
    StyleAnchor(label="chinese_ink_wash", confidence=1, uncertain=False)
)
SCORES = dict(zip(Principle, [30, 90, 65, 75], strict=True))
SAID = {q: f"{q.opening} thing {n}x." for n, q in enumerate(questions_for(INK_WASH))}


def outline(said):
    _, *paragraphs = assemble(INK_WASH, SCORES, said).split("\n\n")
    return [(paragraph.partition(".")[0], paragraph.count(".") - 1) for paragraph in paragraphs]


def test_weights_set_the_order_directives_the_length_and_scores_the_verdicts():
    assert outline(SAID) == [
        ("Rhythm and flow are excellent", 3),
        ("Symmetry and balance are sound", 2),
        ("Contrast and harmony are weak", 1),
        ("Variety and unity are strong", 1),
    ]


def test_a_repeated_remark_goes_and_the_emphasised_principle_is_still_the_longest():
    first, _, third = REMARKS[Principle.RHYTHM_FLOW]
    repeated = {third: SAID[first].replace(first.opening, third.opening)}
    assert [remarks for _, remarks in outline(SAID | repeated)] == [2, 1, 1, 1]
