"""The words of a local critique. The instruction's weights and directives act here."""

from functools import partial

from artjury.evidence.observations import observations
from artjury.evidence.references import Comparison
from artjury.evidence.wording import choose
from artjury_contracts.evaluation import SubScores
from artjury_contracts.evidence import Evidence
from artjury_contracts.messages import Instruction
from artjury_contracts.styles import Principle
from artjury_contracts.upload import Audience

_LEVEL = 4
_MEASURED = "What is said of colour, tone, line and placing was measured from the picture."
_JUDGED = "A model gave the scores."
_JUDGED_AND_NAMED = "A model gave the scores, and two models agreed on the subject."


def write_critique(
    instruction: Instruction,
    scores: SubScores,
    subject: str | None,
    evidence: Evidence,
    audience: Audience,
) -> str:
    """The subject, then a paragraph for each principle, the heaviest first, then the scores.

    A child's has no scores, and names no style.
    """
    say, style, adult = partial(choose, evidence), instruction.style, audience != "child"
    comparison = Comparison(evidence, style)
    opening = []
    if subject:
        whose = say("The picture", "This work") if audience == "curator" else "Your picture"
        opening.append(f"{whose} shows {subject}.")
    if style and adult:
        opening.append(f"It is judged here by the standards of {style.caption}.")
    paragraphs = [opening]
    for principle in sorted(Principle, key=lambda principle: -instruction.weights[principle]):
        said = observations(principle, comparison, compared=adult)
        paragraphs.append(said[: _depth(instruction, principle)])
    if adult:
        paragraphs.append([_verdict(scores), _MEASURED, _JUDGED_AND_NAMED if subject else _JUDGED])
    return "\n\n".join(" ".join(sentences) for sentences in paragraphs if sentences)


def _verdict(scores: SubScores) -> str:
    lowest, *_, highest = sorted(Principle, key=scores.__getitem__)
    if scores[highest] - scores[lowest] < _LEVEL:
        return "Its scores for the four principles lie close together."
    return (
        f"It scores highest for {highest.caption.lower()}, and lowest for {lowest.caption.lower()}."
    )


def _depth(instruction: Instruction, principle: Principle) -> int:
    if principle in instruction.emphasised:
        return 5
    if principle in instruction.suppressed:
        return 1
    return 3 if instruction.weights[principle] >= 0.25 else 2
