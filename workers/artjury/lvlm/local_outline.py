"""The shape of a local critique. The instruction's weights and directives act here."""

from artjury.lvlm.local_questions import REMARKS, SUBJECT, Question
from artjury_contracts.evaluation import SubScores
from artjury_contracts.messages import Instruction
from artjury_contracts.styles import Principle

_VERDICTS = {82: "excellent", 72: "strong", 60: "sound", 45: "modest", 0: "weak"}


def questions_for(instruction: Instruction) -> list[Question]:
    return [SUBJECT, *(remark for p in Principle for remark in _remarks(instruction, p))]


def assemble(instruction: Instruction, scores: SubScores, said: dict[Question, str]) -> str:
    """The subject, then a paragraph for each principle, the heaviest first."""
    style = instruction.style
    judged = f"It is judged by the standards of its style, {style.caption}." if style else None
    paragraphs = [[said[SUBJECT], judged]] if SUBJECT in said else []
    for principle in sorted(Principle, key=lambda principle: -instruction.weights[principle]):
        verdict = next(word for least, word in _VERDICTS.items() if scores[principle] >= least)
        remarks = map(said.get, _remarks(instruction, principle))
        paragraphs.append([f"{principle.caption.capitalize()} are {verdict}.", *remarks])
    return "\n\n".join(" ".join(filter(None, sentences)) for sentences in paragraphs)


def _remarks(instruction: Instruction, principle: Principle) -> list[Question]:
    if principle in instruction.emphasised:
        return REMARKS[principle]
    return REMARKS[principle][: 1 if principle in instruction.suppressed else 2]
