"""The shape of a local critique. The instruction's weights and directives act here."""

from artjury.lvlm.local.questions import REMARKS, SUBJECT, Question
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
    remarks = {p: _unrepeated(_remarks(instruction, p), said) for p in Principle}
    # An emphasised principle may have lost a remark, and must still be the longer.
    shortest = min((len(remarks[p]) for p in instruction.emphasised), default=3)
    for principle in sorted(Principle, key=lambda principle: -instruction.weights[principle]):
        verdict = next(word for least, word in _VERDICTS.items() if scores[principle] >= least)
        most = None if principle in instruction.emphasised else max(shortest - 1, 1)
        heading = f"{principle.caption.capitalize()} are {verdict}."
        paragraphs.append([heading, *remarks[principle][:most]])
    return "\n\n".join(" ".join(filter(None, sentences)) for sentences in paragraphs)


def _unrepeated(questions: list[Question], said: dict[Question, str]) -> list[str]:
    """A remark whose ending an earlier one holds adds nothing."""
    kept: list[str] = []
    for question in filter(said.__contains__, questions):
        ending = said[question].removeprefix(question.opening).removesuffix(".")
        if not any(ending in earlier for earlier in kept):
            kept.append(said[question])
    return kept


def _remarks(instruction: Instruction, principle: Principle) -> list[Question]:
    if principle in instruction.emphasised:
        return REMARKS[principle]
    return REMARKS[principle][: 1 if principle in instruction.suppressed else 2]
