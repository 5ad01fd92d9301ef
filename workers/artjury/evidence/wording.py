"""Words for places and colours, and a choice among phrasings that is the same every time."""

import zlib
from collections.abc import Sequence

from artjury_contracts.evidence import Evidence, NamedColor, Place

NEUTRALS = frozenset({"black", "white", "grey"})
EARTHS = frozenset({"brown", "pinkish brown", "beige", "cream", "ochre", "olive"})
WARM = frozenset({"red", "orange", "yellow", "pink", "coral", "ochre", "brown"})
COOL = frozenset({"blue", "blue-green", "green"})

_SLIGHTLY, _CLEARLY = 0.07, 0.16


def choose(evidence: Evidence, *phrasings: str) -> str:
    """By figures that mirroring and saving again leave alone, so that only the facts change."""
    seed = f"{evidence.aspect} {evidence.tone.key // 12} {len(phrasings[0].split()[0])}"
    return phrasings[zlib.crc32(f"{seed} {phrasings[0][:3]}".encode()) % len(phrasings)]


def listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def side(x: float) -> str:
    return "left" if x < 0.5 else "right"


def where(place: Place) -> str:
    across, down = abs(place.x - 0.5), abs(place.y - 0.5)
    hand, high = side(place.x), place.y < 0.5
    if min(across, down) >= _CLEARLY - 0.03:
        return f"towards the {'upper' if high else 'lower'} {hand}"
    if across >= _CLEARLY:
        return f"on the {hand}"
    if down >= _CLEARLY:
        return f"in the {'upper' if high else 'lower'} part of the picture"
    if max(across, down) < _SLIGHTLY:
        return "near the centre"
    if across > down:
        return f"a little {hand} of centre"
    return f"a little {'above' if high else 'below'} the centre"


def shade(colour: NamedColor) -> str:
    """Its name, with what a painter would add."""
    name = colour.name
    if name in ("black", "white", "cream"):
        return name
    if name == "grey" and colour.tone > 76:
        return "off-white"
    if colour.tone < 29:
        return f"dark {name}"
    if colour.chroma > 58:
        return f"bright {name}"
    if colour.chroma < 13 and name in (*COOL, "purple"):
        return f"greyish {name}"
    return f"pale {name}" if colour.tone > 70 and name in (*COOL, "grey") else name


def main_colours(evidence: Evidence) -> list[NamedColor]:
    largest, *others = evidence.color.named
    return [largest, *(colour for colour in others[:2] if colour.share >= 0.1)]


def strongest_colour(evidence: Evidence) -> NamedColor | None:
    """The most intense of those that nobody would call a brown or a grey."""
    hued = [each for each in evidence.color.named if each.name not in NEUTRALS | EARTHS]
    least = min(20, 1.8 * evidence.color.chroma + 2)
    seen = [each for each in hued if each.chroma >= least and each.share >= 0.012]
    # One that lies all around the edge is a mount, or the table under the work.
    seen = [each for each in seen if each.place.spread < 0.5]
    return max(seen, key=lambda each: each.chroma * each.share**0.25, default=None)


def meeting(evidence: Evidence) -> str:
    """A clause on the colours at the focus, where they are far enough apart to be sure of."""
    dark, light = evidence.color.at_focus
    sure = light in ("white", "cream", "yellow") and dark in ("black", "brown", "blue", "red")
    return f", where {light} meets {dark}" if sure else ""
