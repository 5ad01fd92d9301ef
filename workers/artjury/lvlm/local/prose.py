"""The rules that keep a small model's sentences concrete, true to the colours and unrepeated."""

import io
import re

import numpy as np
from PIL import Image

# Denied these, the model has to name something that is in the picture.
_FILLER = re.compile(
    "absence|additional|appears|areas|artist|artwork|canvas|central|characterized|composition"
    "|contrast|cool|depicted|depiction|described|different|elements?|engaged|executed|focal"
    "|following|harmony|image|juxtaposition|main|overall|painting|picture|portrait|presence|range"
    "|seems|sense|subject|text|use|variety|various|viewer|way"
).fullmatch
# What follows one of these is padding or a guess, so the sentence ends before it.
_TAIL = re.compile(
    r",? (?:adding|conveying|creating|emphasizing|giving|highlighting|likely|making|perhaps"
    r"|possibly|providing|suggesting|that (?:adds?|conveys?|creates?|gives?|suggests?))\b"
    r"|, (?:but|which|who|with a focus)\b|\."
)
_PLAIN = re.compile(r"[A-Za-z ,.'-]+")
_LINK = re.compile(
    "an?|and|are|as|at|by|for|from|her|his|in|is|its|of|on|or|that|the|their|then|to|with"
).fullmatch
_PAIRS = {" between ": " and ", " range from ": " to "}
# Generous ranges, in degrees: a word is denied only if the picture has nothing near it.
_HUES = {
    ("red", "pink", "crimson"): (-40, 25),
    ("orange", "brown", "earthy", "warm"): (-10, 60),
    ("yellow", "gold", "golden"): (28, 70),
    ("green",): (52, 190),
    ("blue",): (165, 270),
    ("purple", "violet"): (235, 345),
}
_PHRASE = 4


def absent_colours(jpeg: bytes) -> frozenset[str]:
    picture = Image.open(io.BytesIO(jpeg))
    picture.thumbnail((96, 96))
    hue, saturation, value = np.asarray(picture.convert("HSV")).reshape(-1, 3).T / 255
    degrees = 360 * hue[saturation * value > 0.04]
    return frozenset(
        form
        for names, (start, end) in _HUES.items()
        if np.sum((degrees - start) % 360 <= end - start) < 0.001 * len(hue)
        for name in names
        for form in (name, f"{name}s")
    )


class Prose:
    """One picture's sentences, while they are written side by side."""

    def __init__(self, jpeg: bytes) -> None:
        self._absent = absent_colours(jpeg)
        self._phrases: set[tuple[str, ...]] = set()

    def allows(self, pieces: list[str], piece: str) -> bool:
        """Whether a token may come next. Only a word's start is denied, or it would be mangled."""
        words = _words("".join([*pieces, piece]))
        if not words or not _PLAIN.fullmatch(piece):
            return False
        if not piece[-1].isalpha():
            return not _LINK(words[-1])
        if not piece.startswith(" "):
            return bool(pieces)
        return not (
            piece[1].isupper()  # The name of a saint, a battle or a painter is a guess.
            or _FILLER(words[-1])
            or words[-1] in self._absent
            or (piece in pieces and not _LINK(words[-1]))
            or tuple(words[-_PHRASE:]) in self._phrases
        )

    def note(self, text: str) -> None:
        """Its last words are not to be written again."""
        phrase = tuple(_words(text)[-_PHRASE:])
        if len(phrase) == _PHRASE and not _LINK(phrase[-1]):
            self._phrases.add(phrase)

    def sentence(self, opening: str, text: str) -> str | None:
        """None unless the text makes a whole sentence of the opening."""
        body, *tail = _TAIL.split(text, maxsplit=1)
        body = body.rstrip(" ,").removesuffix(", with the background")
        words = _words(body)
        if not tail or not words or _LINK(words[-1]) or self._absent.intersection(words):
            return None
        if any(first in opening and second not in body for first, second in _PAIRS.items()):
            return None
        return f"{opening}{body}."


def ended(text: str) -> bool:
    return bool(_TAIL.search(text))


def _words(text: str) -> list[str]:
    return re.findall("[a-z]+", text.lower())
