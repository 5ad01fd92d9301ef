"""The instruction compiler: a style anchor becomes a prompt, the same one every time."""

import hashlib

from artjury.aeki.matrix import NEUTRAL, load_matrix
from artjury.lvlm.answer import answer_format
from artjury.lvlm.vocabulary import EVIDENCE, STYLE_NAMES
from artjury.settings.aeki import AekiSettings
from artjury_contracts.evaluation import StyleAnchor, Weights
from artjury_contracts.messages import Instruction, Readership
from artjury_contracts.styles import Principle, Style

_ROLE = "You are a professional art historian and aesthetic critic."
_ANCHOR = (
    "The style of this artwork is {}. Do not reclassify it: judge it by the historical and "
    "technical standards of that style alone."
)
_NO_ANCHOR = "Judge this artwork on its own formal terms, without assuming any style."
_TASK = (
    "Judge its form, not its subject. Score each of these principles on its own, "
    "from 0 (fails entirely) to 100 (masterly):"
)
_EMPHASIS = " High priority: analyse it in depth and let it lead your judgement."
_SUPPRESSION = " Low priority: it is no main aim of this style, so mention it only briefly."
_AUDIENCES = {
    "student": "Address the critique to the art student who made the work: explain any technical "
    "term, and end with one specific thing to try next.",
    "child": "Address the critique to the child who made the work, in short, kind, simple "
    "sentences. Mention no scores or art movements in it, and end with one thing to try next.",
}
_LANGUAGE = "Write the critique in {}. Keep the JSON keys and the style's name in English."
_AS_IN_THE_PAPER = Readership()


class Compiler:
    """Raises `Misconfigured` if the weight table is not valid."""

    def __init__(self, settings: AekiSettings) -> None:
        self._settings = settings
        self._matrix = load_matrix(settings.matrix)
        self._neutral = self.instruct(None, NEUTRAL)
        self._styled = {style: self.instruct(style, w) for style, w in self._matrix.rows.items()}

    def compile(
        self, anchor: StyleAnchor, readership: Readership = _AS_IN_THE_PAPER
    ) -> Instruction:
        """An uncertain anchor gets the neutral weights, and its label becomes an alternative."""
        style = None if anchor.uncertain else anchor.label
        likely = [anchor.label, *(guess.label for guess in anchor.runners_up)]
        others = {other: self._matrix.rows[other] for other in likely if other and other != style}
        instruction = self._styled[style] if style else self._neutral
        if readership != _AS_IN_THE_PAPER:
            instruction = self.instruct(style, instruction.weights, readership)
        return instruction.model_copy(update={"alternatives": others})

    def instruct(
        self, style: Style | None, weights: Weights, readership: Readership = _AS_IN_THE_PAPER
    ) -> Instruction:
        """The role, the anchor and the directives, for any pairing of a style with weights."""
        emphasised = [p for p in Principle if weights[p] > self._settings.theta_high]
        suppressed = [p for p in Principle if weights[p] < self._settings.theta_low]
        directives = dict.fromkeys(emphasised, _EMPHASIS) | dict.fromkeys(suppressed, _SUPPRESSION)
        anchor = _ANCHOR.format(STYLE_NAMES[style]) if style else _NO_ANCHOR
        principles = "\n".join(
            f"- {p.caption} (weight {weights[p]:.3g}): {EVIDENCE[p]}.{directives.get(p, '')}"
            for p in Principle
        )
        blocks = [f"{_ROLE} {anchor}", f"{_TASK}\n{principles}", _address(readership)]
        text = "\n\n".join([*filter(None, blocks), answer_format(style)])
        return Instruction(
            text=text,
            version=hashlib.sha256(text.encode()).hexdigest()[:8],
            style=style,
            weights=weights,
            matrix=self._matrix.name,
            emphasised=emphasised,
            suppressed=suppressed,
            alternatives={},
        )


def _address(readership: Readership) -> str:
    language = readership.language and _LANGUAGE.format(readership.language)
    return " ".join(filter(None, [_AUDIENCES.get(readership.audience), language]))
