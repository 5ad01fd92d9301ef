"""The words of a local critique. The instruction's weights and directives act here."""

from functools import partial

from artjury.evidence.observations import observations
from artjury.evidence.references import Comparison
from artjury.evidence.wording import choose
from artjury_contracts.evidence import Evidence
from artjury_contracts.messages import Instruction
from artjury_contracts.styles import Principle
from artjury_contracts.upload import Audience

_MEASURED = "What is said of colour, tone, line and placing was measured from the picture."
_NAMED = "The subject is the one that two models agreed on."


def write_critique(
    instruction: Instruction,
    subject: str | None,
    evidence: Evidence,
    audience: Audience,
) -> str:
    """The subject, then a paragraph for each principle, the heaviest first, then the sources.

    It mentions no score, so it can be sent without them. A child's names no style either.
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
        paragraphs.append([_MEASURED, _NAMED] if subject else [_MEASURED])
    return "\n\n".join(" ".join(sentences) for sentences in paragraphs if sentences)


def _depth(instruction: Instruction, principle: Principle) -> int:
    if principle in instruction.emphasised:
        return 5
    if principle in instruction.suppressed:
        return 1
    return 3 if instruction.weights[principle] >= 0.25 else 2
