"""What can go wrong with a call, and the answer's text under each fault."""

import hashlib
import json
import re
from enum import StrEnum, auto

from artjury.lvlm.vocabulary import SCORE_KEYS, STYLE_NAMES


class Fault(StrEnum):
    SERVER_ERROR = auto()
    OVERLOADED = auto()
    THROTTLED = auto()
    HTML = auto()
    DROPPED = auto()
    EMPTY = auto()
    TRUNCATED = auto()
    PROSE = auto()
    FENCED = auto()
    OTHER_KEYS = auto()
    NAN = auto()
    WORD_FOR_SCORE = auto()
    OUT_OF_RANGE = auto()
    WRONG_STYLE = auto()
    THINK_TAGS = auto()
    IN_REASONING = auto()
    LATE_ERROR = auto()
    # Trying again does not cure these.
    REFUSAL = auto()
    PROSE_REFUSAL = auto()
    BAD_PICTURE = auto()
    BAD_KEY = auto()
    UNKNOWN_MODEL = auto()
    BAD_PARAMETER = auto()
    NO_CREDIT = auto()
    SPENDING_CAP = auto()
    PREPAID_SPENT = auto()
    MODERATED = auto()
    THINKS_ON = auto()
    # These are for calls in the flex tier.
    FLEX_FULL = auto()
    NO_FLEX = auto()


PASSING = tuple(Fault)[: tuple(Fault).index(Fault.REFUSAL)]

_BAD_SCORES = {Fault.NAN: float("nan"), Fault.WORD_FOR_SCORE: "high", Fault.OUT_OF_RANGE: 140}
_WORDINGS = {
    Fault.PROSE: "A lively picture, which I would put at about 80 of 100.",
    Fault.PROSE_REFUSAL: "I'm sorry, but I can't help with this image.",
    Fault.OTHER_KEYS: '{"score": 80, "comment": "Lively."}',
    Fault.FENCED: "Here is my evaluation:\n```json\nANSWER\n```",
}


def answer(prompt: str, picture: str, fault: Fault | None) -> str:
    digest = hashlib.sha256(picture.encode()).digest()
    text = json.dumps(_critique(prompt, digest, fault))
    if '"Confidence"' in prompt:
        names = list(STYLE_NAMES.values())
        style = "Dada" if fault == Fault.WRONG_STYLE else names[digest[0] % len(names)]
        text = json.dumps({"Style": style, "Confidence": 0.9})
    if fault == Fault.TRUNCATED:
        return text[: len(text) // 2]
    return _WORDINGS[fault].replace("ANSWER", text) if fault in _WORDINGS else text


def _critique(prompt: str, digest: bytes, fault: Fault | None) -> dict[str, object]:
    keys = list(SCORE_KEYS.values())
    scores: dict[str, object] = {key: 40 + digest[at] % 56 for at, key in enumerate(keys)}
    if fault in _BAD_SCORES:
        scores[keys[0]] = _BAD_SCORES[fault]
    echo = re.search(r'"Style_Anchor": "([^"]+)"', prompt)
    anchor = {"Style_Anchor": "Dada" if fault == Fault.WRONG_STYLE else echo[1]} if echo else {}
    critique = "The stand-in server wrote this. No model has seen the picture."
    return {**anchor, "Sub_Scores": scores, "Professional_Critique": critique}
