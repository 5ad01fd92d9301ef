"""What a picture does well, by its evidence."""

from collections.abc import Iterator
from typing import NamedTuple

from artjury.evidence import features
from artjury.evidence.references import Comparison
from artjury.evidence.wording import listed, main_colours, meeting, strongest_colour, where
from artjury_contracts.evidence import About


class Candidate(NamedTuple):
    """A remark that is true of the picture. The one with the most merit is made."""

    about: About
    merit: float
    for_adult: str
    for_child: str


def strengths(comparison: Comparison) -> list[Candidate]:
    """There is always one about colour, and one about detail."""
    finders = _tone, _colour, _balance, _rhythm, _detail
    return [candidate for find in finders for candidate in find(comparison)]


def _tone(comparison: Comparison) -> Iterator[Candidate]:
    tone = comparison.evidence.tone
    if tone.lightest - tone.darkest > 65 and tone.contrast > 17:
        yield Candidate(
            "tone",
            comparison.percentile("contrast") - 0.15,
            "The darks and lights are well apart, so the main shapes read from across a room.",
            "Your dark parts and light parts are really different, so your shapes are easy to see.",
        )
    if tone.key < 38 and tone.lights.spread < 0.22 and tone.contrast > 11:
        at = where(tone.lights)
        yield Candidate(
            "tone",
            0.9,
            f"The light is saved for a passage {at}, and the darker surroundings make it glow.",
            f"The light part {at} really shines, because you made it darker all around.",
        )


def _colour(comparison: Comparison) -> Iterator[Candidate]:
    evidence = comparison.evidence
    names = listed([colour.name for colour in main_colours(evidence)[:2]])
    yield Candidate(
        "color",
        0.1 if features.is_monochrome(evidence) else 0.3,
        f"Giving so much of the picture to {names} holds it together.",
        f"There is a lot of {names}, and that helps all the parts belong together.",
    )
    if pair := features.warm_and_cool(evidence):
        warm, cool = (colour.name for colour in pair)
        yield Candidate(
            "color",
            comparison.percentile("variety") + 0.06,
            f"The warm {warm} and the cooler {cool} set each other off, and keep the colour alive.",
            f"You used both {warm} and {cool}, and they make each other stand out.",
        )
    if (accent := strongest_colour(evidence)) and accent.chroma > 38:
        at = f" {where(accent.place)}" if accent.place.spread < 0.17 else ""
        yield Candidate(
            "color",
            comparison.percentile("peak_chroma"),
            f"The {accent.name}{at} is used with conviction, and gives the picture its energy.",
            f"Your {accent.name}{at} is bold and strong. It catches the eye straight away.",
        )


def _balance(comparison: Comparison) -> Iterator[Candidate]:
    evidence = comparison.evidence
    if evidence.balance.focus_lead > features.CLEAR_FOCUS:
        at = where(evidence.balance.focus)
        yield Candidate(
            "balance",
            comparison.percentile("focus"),
            f"The eye has a clear place to start: the contrast {at}{meeting(evidence)}.",
            f"The part {at} stands out, so people know where to look first.",
        )
    if features.is_level(evidence):
        yield Candidate(
            "balance",
            0.5,
            "The two sides carry about the same weight, so the composition feels settled.",
            "You shared things out between both sides, so your picture feels steady.",
        )


def _rhythm(comparison: Comparison) -> Iterator[Candidate]:
    upwards = features.climbs_to(comparison.evidence)
    words = {
        "horizontal": (
            "The level lines give the picture breadth, and lead the eye calmly across it.",
            "Your lines that go across help people look from one side to the other.",
        ),
        "vertical": (
            "The upright lines give the picture a firm structure, and lift the eye through it.",
            "Your up-and-down lines make the picture feel tall and strong.",
        ),
        "diagonal": (
            f"The diagonals that rise to the {upwards} give the picture a clear movement.",
            f"Your slanting lines climb up to the {upwards}, and make the picture move.",
        ),
    }
    if direction := features.direction(comparison.evidence):
        merit = comparison.percentile("direction") - 0.15 + 0.45 * (direction == "diagonal")
        yield Candidate("rhythm", merit, *words[direction])


def _detail(comparison: Comparison) -> Iterator[Candidate]:
    detail = comparison.evidence.detail
    if detail.busyness > 0.45:
        yield Candidate(
            "detail",
            comparison.percentile("busyness") - 0.1,
            "The picture is rich in shapes and marks, and rewards a long look.",
            "You put in lots of shapes and marks, so there is plenty to discover.",
        )
    elif detail.quiet > 0.2:
        yield Candidate(
            "detail",
            0.6,
            "Plain areas are allowed to stay plain, which gives the marks room to be seen.",
            "You kept some calm, plain space, so what you made is easy to see.",
        )
    else:
        yield Candidate(
            "detail",
            0.2,
            "The surface has variety without becoming crowded.",
            "There are different things to look at, and it is not too crowded.",
        )
