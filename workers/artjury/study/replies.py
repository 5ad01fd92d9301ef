"""The naive baseline's prompts, and the reading of raw replies."""

import re

from artjury.lvlm.answer import parse_critique
from artjury.lvlm.reply import InvalidAnswer, find_object
from artjury.study.record import Format
from artjury_contracts.styles import Style

NAIVE_PROMPT = "As an art critic, score this picture's aesthetics from 0 to 100, and say why."
NAIVE_JSON_PROMPT = f'{NAIVE_PROMPT} Answer in JSON, with the keys "score" and "critique".'

_SCALE = re.compile(r"\b[01] ?(?:to|and|[-\N{EN DASH}]) ?100\b")
_NUMBER = r"(?<![\d.,-])(\d{1,3}(?:\.\d{1,20})?)(?![\w%]|[.,]\d)"
_NO_OTHER_SCALE = r"(?! ?(?:/|out of))"
# In order of trust. A score on another scale, such as 8/10, is not what was asked for.
_SCORES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"\b(?:overall|final|total)\b[^\d.\n]{{0,40}}{_NUMBER} ?(?:/|out of) ?100\b",
        rf"{_NUMBER} ?(?:/|out of) ?100\b",
        rf"\b(?:scores?d?|rated?|rating|give)\b[^\d.\n]{{0,60}}{_NUMBER}{_NO_OTHER_SCALE}",
        rf"^\W{{0,9}}(?!1\.\s){_NUMBER}(?:\.?\s*$|\.\s|\n)",
    )
]


def naive_score(reply: str) -> float | None:
    text = _SCALE.sub("", reply.replace("*", ""))
    for pattern in _SCORES:
        if (found := pattern.search(text)) and float(found[1]) <= 100:
            return float(found[1])
    return None


def naive_format(reply: str) -> Format:
    try:
        found, clean = find_object(reply, "score")
    except InvalidAnswer:
        return "invalid"
    score, critique = found["score"], found.get("critique")
    if not (isinstance(score, float) and 0 <= score <= 100 and isinstance(critique, str)):
        return "invalid"
    return "valid" if clean else "recoverable"


def aeki_format(reply: str, style: Style | None) -> Format:
    try:
        return "valid" if parse_critique(reply, style).clean else "recoverable"
    except InvalidAnswer:
        return "invalid"
