"""One strength and one next step. They rest on the evidence, so every provider has them."""

from artjury.evidence.next_steps import next_steps
from artjury.evidence.references import Comparison
from artjury.evidence.strengths import Candidate, strengths
from artjury_contracts.evaluation import Evaluation
from artjury_contracts.evidence import About, Evidence, Feedback, Remark
from artjury_contracts.styles import Principle, Style
from artjury_contracts.upload import Audience

SOURCE = "Chosen by rule from measurements of the picture. No model wrote it."
_PAPER_KEY, _PAPER_SHARE = 58, 0.65
# A principle that scored below this is not praised.
_SOUND = 60

_PRINCIPLES: dict[About, Principle] = {
    "tone": Principle.CONTRAST_HARMONY,
    "color": Principle.CONTRAST_HARMONY,
    "rhythm": Principle.RHYTHM_FLOW,
    "balance": Principle.SYMMETRY_BALANCE,
    "detail": Principle.VARIETY_UNITY,
}


def feedback_for(evaluation: Evaluation, audience: Audience) -> Feedback | None:
    """None until there is evidence. The same evaluation always gives the same words."""
    evidence, anchor = evaluation.evidence, evaluation.style
    if evidence is None:
        return None
    comparison = Comparison(evidence, anchor.label if anchor and not anchor.uncertain else None)
    steps = next_steps(comparison, colourless_by_choice=_is_drawing(evaluation, evidence))
    step = max(steps, key=lambda step: step.merit)
    scores = evaluation.aeki.sub_scores if evaluation.aeki else {}

    def standing(strength: Candidate) -> tuple[bool, float, float]:
        score = min(scores.get(_PRINCIPLES[strength.about], _SOUND), _SOUND)
        return strength.about != step.about, score, strength.merit

    def remark(candidate: Candidate) -> Remark:
        text = candidate.for_child if audience == "child" else candidate.for_adult
        return Remark(about=candidate.about, text=text)

    return Feedback(
        audience=audience,
        strength=remark(max(strengths(comparison), key=standing)),
        next_step=None if audience == "curator" else remark(step),
    )


def _is_drawing(evaluation: Evaluation, evidence: Evidence) -> bool:
    """Pencil, charcoal or ink, in which to do without colour is a choice."""
    style, scored = evaluation.style, evaluation.aansps
    if style and style.label is Style.CHINESE_INK_WASH and not style.uncertain:
        return True
    if scored and scored.category.startswith(("sketch", "chinese")):
        # The model takes a third of grey paintings for these, but they lack paper's lightness.
        return scored.category_chosen_by == "upload" or evidence.tone.key > _PAPER_KEY
    return evidence.color.ground > _PAPER_SHARE
