"""The words of a local critique. The instruction's weights and directives act here."""

from functools import partial

from artjury.evidence.feedback import SOUND
from artjury.evidence.observations import observations
from artjury.evidence.references import Comparison
from artjury.evidence.wording import choose
from artjury_contracts.evaluation import SubScores
from artjury_contracts.evidence import Evidence
from artjury_contracts.messages import Instruction
from artjury_contracts.styles import Principle
from artjury_contracts.upload import Audience

_VERDICTS = {82: "very highly", 72: "well", SOUND: "soundly", 45: "modestly", 0: "low"}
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
    """The subject, then a paragraph for each principle, the heaviest first, then the sources.

    A child's has no verdicts, and names no style.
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
        said = observations(principle, comparison, compared=adult)[: _depth(instruction, principle)]
        verdict = next(words for least, words in _VERDICTS.items() if scores[principle] >= least)
        name = principle.caption.lower()
        judgement = say(
            f"For {name}, it scores {verdict}.",
            f"The work scores {verdict} on {name}.",
            f"{name.capitalize()} score {verdict} here.",
        )
        paragraphs.append([*said, judgement] if adult else said)
    if adult:
        paragraphs.append([_MEASURED, _JUDGED_AND_NAMED if subject else _JUDGED])
    return "\n\n".join(" ".join(sentences) for sentences in paragraphs if sentences)


def _depth(instruction: Instruction, principle: Principle) -> int:
    if principle in instruction.emphasised:
        return 5
    if principle in instruction.suppressed:
        return 1
    return 3 if instruction.weights[principle] >= 0.25 else 2
