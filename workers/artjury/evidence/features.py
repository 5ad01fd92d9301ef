"""The plain facts that a picture's figures establish. Each threshold is set here, once."""

from typing import NamedTuple

from artjury.evidence.wording import COOL, WARM, side
from artjury_contracts.evidence import Evidence, NamedColor

CLEAR_FOCUS = 0.24
_OPPOSITES = [("red", "green"), ("orange", "blue"), ("yellow", "blue"), ("yellow", "purple")]


class Strip(NamedTuple):
    """A fifth of the picture along one edge, and its detail beside the average."""

    edge: str
    detail: float

    @property
    def words(self) -> str:
        return f"the {self.edge}" if self.edge in ("top", "bottom") else f"the {self.edge} side"


def is_monochrome(evidence: Evidence) -> bool:
    """Greys, or the tones of one tint such as sepia."""
    colour = evidence.color
    strongest = max(colour.peak_chroma, *(each.chroma for each in colour.named))
    return colour.variety < 4.5 and strongest < colour.chroma + 10


def is_on_bare_ground(evidence: Evidence) -> bool:
    return evidence.color.ground > 0.3 and evidence.tone.key > 58


def direction(evidence: Evidence) -> str | None:
    """Of the lines, if one leads."""
    lines = evidence.lines
    if lines.horizontal > max(0.53, 1.9 * lines.vertical):
        return "horizontal"
    # Quiet strips down both sides are a mount, whose edges are no lines of the work's.
    mounted = max(evidence.detail.columns[0], evidence.detail.columns[-1]) < 0.8
    if lines.vertical > max(0.46, 1.8 * lines.horizontal) and not mounted:
        return "vertical"
    steeper, other = sorted([lines.rising, lines.falling], reverse=True)
    return "diagonal" if steeper > max(0.37, 1.9 * other) else None


def climbs_to(evidence: Evidence) -> str:
    return "right" if evidence.lines.rising > evidence.lines.falling else "left"


def is_level(evidence: Evidence) -> bool:
    """Whether weight, darks and detail all agree that neither side is the heavier."""
    places = evidence.balance.weight, evidence.detail.place, evidence.tone.darks
    limits = 0.03, 0.05, 0.08
    return all(abs(place.x - 0.5) < most for place, most in zip(places, limits, strict=True))


def heavier_side(evidence: Evidence) -> str | None:
    """Only if contrast and detail agree, and either the darks do too or the far edge is empty."""
    weight, columns = evidence.balance.weight.x, evidence.detail.columns
    towards = 1 if weight > 0.5 else -1
    lean, detail, darks = (
        towards * (x - 0.5) for x in (weight, evidence.detail.place.x, evidence.tone.darks.x)
    )
    far, near = (columns[0], columns[-1])[::towards]
    emptied = lean > 0.11 or (lean > 0.025 and far < 0.47 * near)
    return side(weight) if detail > 0 and (emptied or (lean > 0.06 and darks > 0)) else None


def quietest_strip(evidence: Evidence) -> Strip:
    columns, rows = evidence.detail.columns, evidence.detail.rows
    strips = {"top": rows[0], "bottom": rows[-1], "left": columns[0], "right": columns[-1]}
    return min(map(Strip, strips, strips.values()), key=lambda strip: strip.detail)


def warm_and_cool(evidence: Evidence) -> tuple[NamedColor, NamedColor] | None:
    """A pair that plainly stand against each other: opposites, or else the largest of each."""
    plain = {each.name: each for each in evidence.color.named if each.share >= 0.06}
    for first, second in _OPPOSITES:
        if all(name in plain and plain[name].chroma > 22 for name in (first, second)):
            return plain[first], plain[second]
    warm, cool = (
        next((c for c in plain.values() if c.name in names and c.chroma > least), None)
        for names, least in ((WARM, 22), (COOL, 12))
    )
    return (warm, cool) if warm and cool else None
