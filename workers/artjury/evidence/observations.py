"""What the evidence shows under each principle, in sentences, the most telling first.

They describe and do not judge, so that no score can contradict them. A figure that is neither
clearly one thing nor the other gets no sentence.
"""

from collections.abc import Iterator
from functools import partial

from artjury.evidence import features
from artjury.evidence.references import Comparison
from artjury.evidence.wording import (
    choose,
    listed,
    main_colours,
    meeting,
    shade,
    strongest_colour,
    where,
)
from artjury_contracts.evidence import Evidence
from artjury_contracts.styles import Principle

# What is said of a figure in the lowest tenth of the references, and in the highest.
_UNUSUAL: dict[Principle, dict[str, tuple[str | None, str]]] = {
    Principle.CONTRAST_HARMONY: {
        "contrast": ("Its tones lie closer together", "Its lights and darks lie further apart"),
        "peak_chroma": ("Its colour is more restrained", "Its strongest colours are more intense"),
    },
    Principle.RHYTHM_FLOW: {"direction": (None, "The lines keep to one direction more")},
    Principle.SYMMETRY_BALANCE: {"lean": (None, "The weight sits further off centre")},
    Principle.VARIETY_UNITY: {"busyness": (None, "The surface is busier")},
}


def observations(principle: Principle, comparison: Comparison, compared: bool) -> list[str]:
    """If `compared`, an unusual figure is also set beside those of the reference paintings."""
    evidence = comparison.evidence
    match principle:
        case Principle.CONTRAST_HARMONY:
            colours, tones = list(_colour(evidence)), list(_tone(evidence))
            said = [*colours[:1], *tones[:1], *colours[1:], *tones[1:]]
        case Principle.RHYTHM_FLOW:
            said = list(_rhythm(evidence))
        case Principle.SYMMETRY_BALANCE:
            said = list(_balance(evidence))
        case Principle.VARIETY_UNITY:
            said = list(_detail(evidence))
    unusual = list(_unusual(principle, comparison))[:1] if compared and said else []
    return [*said[:3], *unusual, *said[3:]]


def _unusual(principle: Principle, comparison: Comparison) -> Iterator[str]:
    of = f" for {comparison.style.caption}" if comparison.style else ""
    applies = {
        "peak_chroma": not features.is_monochrome(comparison.evidence),
        "direction": features.direction(comparison.evidence),
    }
    for figure, (low, high) in _UNUSUAL[principle].items():
        if not applies.get(figure, True):
            continue
        percentile = comparison.percentile(figure)
        if claim := low if percentile < 0.1 else high if percentile > 0.9 else None:
            yield f"{claim} than in most of the reference paintings{of}."


def _colour(evidence: Evidence) -> Iterator[str]:
    say, colour, main = partial(choose, evidence), evidence.color, main_colours(evidence)
    pair, accent = features.warm_and_cool(evidence), strongest_colour(evidence)
    if features.is_monochrome(evidence):
        yield say(
            "There is little change of colour, so light and dark do most of the work.",
            "The work is close to monochrome, and rests on light and dark.",
        )
        return
    marks = [each for each in colour.named if each.tone < 66 or each.chroma > 1.5 * colour.chroma]
    if features.is_on_bare_ground(evidence) and marks:
        shown = sorted(marks, key=lambda each: (each != accent, each.name != "black"))[:3]
        names = listed([shade(each) for each in shown])
        yield say(
            f"On a pale ground, the colours include {names}.",
            f"Among the colours set against the pale ground: {names}.",
        )
    else:
        names, verb = listed([shade(each) for each in main]), "are" if main[1:] else "is"
        also = f", joined by some {accent.name}" if accent and accent not in main else ""
        yield say(
            f"The largest areas of colour are {names}{also}.",
            f"Foremost in the palette {verb} {names}{also}.",
            f"The palette is led by {names}{also}.",
        )
    if (
        accent
        and accent not in (*main, *(pair or ()))
        and accent.chroma > max(25, 1.4 * colour.chroma)
    ):
        at = f" {where(accent.place)}" if accent.place.spread < 0.17 else ""
        yield say(
            f"The {accent.name}{at} stands out as an accent.",
            f"That note of {accent.name}{at} sharpens the scheme.",
        )
    if pair:
        warm, cool = (each.name for each in pair)
        yield say(
            f"Warm {warm} is set against cooler {cool}, and each makes the other tell.",
            f"The {cool} cools the {warm}, which keeps the colour in tension.",
            f"Temperature plays a part too, with {warm} answering {cool}.",
        )
    elif colour.warm > 0.72 and colour.cool < 0.03:
        yield say(
            "The colour is warm almost throughout, which binds the parts together.",
            "One warm cast runs through nearly all of it.",
        )
    elif colour.cool > 0.5 and colour.warm < 0.08:
        yield say("Cool colour sets the mood.", "The temperature stays on the cool side.")


def _tone(evidence: Evidence) -> Iterator[str]:
    say, tone = partial(choose, evidence), evidence.tone
    if features.is_on_bare_ground(evidence):
        yield say(
            "Much of the picture is light, and the darker marks read against it.",
            "Large areas stay light, so every darker mark counts.",
        )
    elif tone.key < 32:
        yield say(
            "The key is low, so the lighter passages carry a long way.",
            "Dark tones prevail, and what light there is counts for more.",
        )
    elif tone.lightest - tone.darkest < 48:
        yield say(
            "The tones stay close together, so the effect is soft.",
            "Light and dark are held within a narrow band.",
        )
    elif tone.darkest < 14 and tone.lightest > 84 and tone.contrast > 19:
        yield say(
            "The tones run the whole way from deep darks to bright lights.",
            "Very dark and very light passages both appear, which gives the shapes force.",
            "Nearly the full scale of light and dark is in use.",
        )
    elif tone.key > 70:
        yield say("The key is high, with light tones prevailing.", "Light tones prevail.")
    elif tone.contrast < 15 and 40 < tone.key < 62:
        yield say("Most of it sits in the middle tones.", "Middle tones do most of the work.")
    if tone.lights.spread < 0.2 and tone.contrast > 11:
        yield say(
            f"The lightest passage lies {where(tone.lights)}.",
            f"The light gathers {where(tone.lights)}.",
        )
    elif tone.darks.spread < 0.22 and tone.contrast > 11:
        yield f"The deepest darks collect {where(tone.darks)}."


def _rhythm(evidence: Evidence) -> Iterator[str]:
    say, lines = partial(choose, evidence), evidence.lines
    slanting, upwards = lines.rising + lines.falling, features.climbs_to(evidence)
    match features.direction(evidence):
        case "horizontal":
            yield say(
                "Level edges lead, and carry the eye sideways across the picture.",
                "The main edges run across the picture, which steadies it.",
                "Horizontals set the pace, more than uprights do.",
            )
        case "vertical":
            yield say(
                "Upright edges lead, and move the eye up and down.",
                "The main lines stand upright, which gives the design its lift.",
                "Verticals set the beat, more than level lines do.",
            )
        case "diagonal":
            yield say(
                f"Slanting edges climb towards the upper {upwards}, and take the eye with them.",
                f"The leading movement is a diagonal that rises to the {upwards}.",
            )
        case _ if slanting < 0.24 and min(lines.horizontal, lines.vertical) > 0.28:
            yield "Upright and level edges both appear, and give the design a firm frame."
        case _ if slanting > 0.38 and evidence.detail.busyness > 0.2:
            yield say(
                "The edges run in many directions, so the eye keeps turning.",
                "Slanting edges mix with upright and level ones, and keep the eye moving.",
                "The lines change direction often, instead of following a single track.",
            )
        case _ if max(lines.horizontal, lines.vertical) < 0.4:
            yield "No single direction governs the lines."
    darks, lights = evidence.tone.darks, evidence.tone.lights
    if abs(darks.y - lights.y) > 0.3 and evidence.tone.contrast > 11:
        towards = "upwards" if lights.y < darks.y else "downwards"
        yield say(
            f"The shift from darker to lighter passages leads {towards}.",
            f"Reading from the darks to the lights takes the eye {towards}.",
        )
    if evidence.detail.busyness > 0.56:
        yield say("Shapes follow each other quickly, at a brisk pace.", "The tempo is lively.")
    elif evidence.detail.quiet > 0.4:
        yield say("Stretches of calm slow the pace.", "Open stretches act as pauses.")
    if lines.repetition > 0.2:
        yield say("Similar marks recur, and set up a beat.", "Repeated shapes give it a pulse.")


def _balance(evidence: Evidence) -> Iterator[str]:
    say, balance = partial(choose, evidence), evidence.balance
    if balance.focus_lead > features.CLEAR_FOCUS:
        at = where(balance.focus) + meeting(evidence)
        yield say(
            f"The strongest contrast lies {at}.",
            f"Contrast draws the eye to a spot {at}.",
            f"The sharpest pull on the eye is {at}.",
        )
    if heavier := features.heavier_side(evidence):
        yield say(
            f"More of the visual weight lies on the {heavier}.",
            f"The {heavier} side carries more of the weight.",
        )
    elif balance.symmetry > 0.62:
        yield say(
            "The large masses on the two sides roughly echo each other.",
            "The big shapes are arranged about the middle, much alike on either side.",
        )
    elif features.is_level(evidence):
        yield say(
            "The weight is shared fairly evenly between the two sides.",
            "Neither side clearly outweighs the other.",
            "The masses settle around the middle, without tipping to one side.",
        )
    if balance.weight.y > 0.585 and min(evidence.detail.place.y, balance.focus.y) > 0.56:
        yield say("The interest sits low, which grounds it.", "The lower half holds more to see.")
    elif balance.weight.y < 0.415 and max(evidence.detail.place.y, balance.focus.y) < 0.44:
        yield say("The interest sits high in the frame.", "The upper half holds more to see.")
    if balance.focus_lead < 0.07 and evidence.detail.busyness > 0.52:
        yield "Contrast is spread over several places instead of one."


def _detail(evidence: Evidence) -> Iterator[str]:
    say, detail = partial(choose, evidence), evidence.detail
    strip = features.quietest_strip(evidence)
    if detail.busyness > 0.52 and detail.quiet < 0.05 and strip.detail > 0.6:
        yield say(
            "There is something to look at in nearly every part.",
            "Shapes crowd the picture, with few empty areas.",
            "The surface is active from edge to edge.",
        )
    elif detail.quiet > 0.6:
        yield say("Broad, quiet areas make up most of it.", "Much of the surface is kept plain.")
    elif detail.quiet > 0.22 and detail.busyness > 0.12:
        yield say(
            "Worked passages alternate with plainer ones, where the eye can rest.",
            "Quiet areas set off the more detailed ones.",
        )
    if detail.place.spread < 0.29:
        yield say(
            f"The detail is densest {where(detail.place)}.",
            f"Detail gathers {where(detail.place)}, and thins out away from there.",
        )
    elif strip.detail < 0.5:
        yield say(
            f"It grows calmer towards {strip.words}.",
            f"There is less detail along {strip.words} than elsewhere.",
        )
    elif max(detail.columns + detail.rows) < 1.22 and strip.detail > 0.8:
        yield say(
            "Texture is spread over the whole, and helps to hold it together.",
            "A similar level of handling runs through it, from the middle to the edges.",
        )
    largest = evidence.color.named[0]
    if largest.share > 0.3 and largest.place.spread > 0.37 and largest.chroma > 12:
        yield say(
            f"The {largest.name} recurs across the picture, and ties its parts together.",
            f"What unites it is the {largest.name}, which spreads through much of it.",
        )
