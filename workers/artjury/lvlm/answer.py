"""What an LVLM is asked to answer, and the strict reading of what it does answer."""

import json
import re
from dataclasses import dataclass
from typing import Any

from artjury.lvlm.reply import InvalidAnswer, find_object
from artjury.lvlm.vocabulary import SCORE_KEYS, STYLE_NAMES
from artjury_contracts.evaluation import StyleGuess, SubScores
from artjury_contracts.styles import Style

# Control characters upset terminals and spreadsheets, and a lone surrogate cannot be stored.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_JSON_ONLY = "Reply with one JSON object and nothing else, in this form:"
_CRITIQUE_HINT = "<one paragraph that defends each score by what is visible in the work>"


@dataclass(frozen=True)
class ParsedCritique:
    sub_scores: SubScores
    text: str
    clean: bool


def _object(**properties: dict[str, Any]) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


STYLE_PROMPT = (
    f"Which one of these styles fits this artwork best? {'; '.join(STYLE_NAMES.values())}.\n\n"
    f'{_JSON_ONLY}\n{{"Style": "<a name from the list>", "Confidence": <a number from 0 to 1>}}'
)
STYLE_SCHEMA = _object(
    Style={"type": "string", "enum": list(STYLE_NAMES.values())}, Confidence={"type": "number"}
)


def parse_style(reply: str) -> StyleGuess | None:
    """Equation 4. None if the label or the confidence is not valid."""
    try:
        found, _ = find_object(reply, "Style")
    except InvalidAnswer:
        return None
    label, confidence = _style(found["Style"]), found.get("Confidence")
    if label and isinstance(confidence, float) and 0 <= confidence <= 1:
        return StyleGuess(label=label, confidence=confidence)
    return None


def answer_format(style: Style | None) -> str:
    """The instruction's last block. Some servers never show the schema to the model."""
    echo = f'"Style_Anchor": "{STYLE_NAMES[style]}", ' if style else ""
    scores = ", ".join(f'"{key}": <0 to 100>' for key in SCORE_KEYS.values())
    critique = f'"Professional_Critique": "{_CRITIQUE_HINT}"'
    return f'{_JSON_ONLY}\n{{{echo}"Sub_Scores": {{{scores}}}, {critique}}}'


def critique_schema(style: Style | None) -> dict[str, Any]:
    """It has no references, bounds or large enums, each of which some provider refuses."""
    echo = {"Style_Anchor": {"type": "string", "enum": [STYLE_NAMES[style]]}} if style else {}
    scores = {key: {"type": "integer"} for key in SCORE_KEYS.values()}
    return _object(**echo, Sub_Scores=_object(**scores), Professional_Critique={"type": "string"})


def parse_critique(reply: str, style: Style | None) -> ParsedCritique:
    """Raises `InvalidAnswer`, naming every fault. Other keys, such as a total, are ignored."""
    found, clean = find_object(reply, "Sub_Scores")
    scores = found["Sub_Scores"] if isinstance(found["Sub_Scores"], dict) else {}
    faults = [
        f'"{key}" in "Sub_Scores" must be a number from 0 to 100, but is {_shown(scores, key)}.'
        for key in SCORE_KEYS.values()
        if not (isinstance(scores.get(key), float) and 0 <= scores[key] <= 100)
    ]
    # Small models copy the weights, or answer on a scale of 0 to 1.
    numbers = [] if faults else [scores[key] for key in SCORE_KEYS.values()]
    if numbers and max(numbers) <= 1 and not all(number.is_integer() for number in numbers):
        faults.append('"Sub_Scores" must be your own scores out of 100, not weights or fractions.')
    if style and _style(found.get("Style_Anchor")) != style:
        given = _shown(found, "Style_Anchor")
        faults.append(f'"Style_Anchor" must be "{STYLE_NAMES[style]}", but is {given}.')
    text = found.get("Professional_Critique")
    text = _UNPRINTABLE.sub("", text).strip() if isinstance(text, str) else ""
    if text == _CRITIQUE_HINT or not any(character.isalpha() for character in text):
        faults.append('"Professional_Critique" must be a string that holds your critique.')
    if faults:
        raise InvalidAnswer(" ".join(faults))
    return ParsedCritique(
        {principle: scores[key] for principle, key in SCORE_KEYS.items()}, text, clean
    )


def _style(name: object) -> Style | None:
    try:
        return Style(name) if isinstance(name, str) else None
    except ValueError:
        return None


def _shown(members: dict[str, Any], key: str) -> str:
    if key not in members:
        return "missing"
    if isinstance(members[key], dict | list):
        return "an object" if isinstance(members[key], dict) else "a list"
    return json.dumps(members[key])[:60].removesuffix(".0")
