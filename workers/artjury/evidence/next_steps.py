"""What to try next, by the evidence.

A step's merit is how far the picture falls short of the reference paintings: 1 is about the 15th
percentile. Steps about rhythm and detail are experiments, and give way to any real shortfall.
"""

from collections.abc import Iterator

from artjury.evidence import features
from artjury.evidence.references import Comparison
from artjury.evidence.strengths import Candidate
from artjury.evidence.wording import NEUTRALS, choose, side, strongest_colour, where

_EXPERIMENT = 0.7


def next_steps(comparison: Comparison, *, colourless_by_choice: bool) -> list[Candidate]:
    finders = [_tone, _balance, _focus, _rhythm, _detail] + [_colour] * (not colourless_by_choice)
    return [candidate for find in finders for candidate in find(comparison)]


def _tone(comparison: Comparison) -> Iterator[Candidate]:
    evidence = comparison.evidence
    tone, at = evidence.tone, where(evidence.balance.focus)
    merit = 0.75 * comparison.shortfall("range") + 0.3 * comparison.shortfall("contrast")
    # A dark picture has a short range by choice. A flat one has lost its darks.
    merit += min(tone.darkest - 28, 0) / 22
    if features.is_on_bare_ground(evidence):
        adult = (
            f"Most of the sheet is light. Pick one shape {at} and build it up to a solid dark, "
            "then add a middle tone beside it, so that it stands forward of the rest."
        )
        child = f"Pick one shape {at} and fill it in as dark as you can. See how it jumps out!"
        # Thin lines on paper have little range at any strength, and that is the medium.
        merit = min(merit, _EXPERIMENT + merit / 10) if tone.lightest > 85 else merit
    elif tone.darkest > 100 - tone.lightest:
        adult = choose(
            evidence,
            f"The darks stop well short of black. Deepen two or three small shapes {at}, "
            "beside a light one, then squint to check that they hold.",
            f"There is room for deeper darks. Mix one that is two steps darker than any here, and "
            f"place it {at} first, so that the shapes there separate.",
        )
        child = f"Try making a few parts {at} much darker. The light parts will shine beside them."
    else:
        adult = choose(
            evidence,
            f"The lights stop well short of white. Lift two or three small shapes {at}, beside a "
            "dark one, then squint to check that they hold.",
            f"There is room for brighter lights. Mix one that is two steps lighter than any here, "
            f"and place it {at} first, so that the shapes there separate.",
        )
        child = f"Try adding a few very light spots {at}, as if a lamp were shining there."
    yield Candidate("tone", merit, adult, child)


def _colour(comparison: Comparison) -> Iterator[Candidate]:
    evidence = comparison.evidence
    colour, at = evidence.color, where(evidence.balance.focus)
    merit = 0.85 * comparison.shortfall("peak_chroma") + 0.25 * comparison.shortfall("variety")
    # Haze and darkness weaken the colours with the tones, and then the tones come first.
    merit -= 0.7 * max(comparison.shortfall("range") - 0.6, 0)
    hued = [each for each in colour.named if each.name not in NEUTRALS and each.share > 0.15]
    accent = "blue" if colour.warm > 2 * colour.cool + 0.1 else "orange"
    if colour.peak_chroma > 45:
        return
    if hued:
        state = f"The colour is quiet, and leans on {hued[0].name}."
    else:
        state = "The colour stays close to grey."
    adult = choose(
        evidence,
        f"{state} Try one small, clean note of {accent} {at}, and echo it more faintly in one "
        "other place, leaving the rest muted.",
        f"{state} Choose one shape {at} and repaint it in a purer colour, such as a clear "
        f"{accent}; the muted areas will then work as its foil.",
    )
    child = f"Your colours are soft and quiet. Try a spot of bright {accent} {at}, and see it glow."
    # A grey picture falls short without limit, which would hide a gross fault of another kind.
    yield Candidate("color", min(merit, 2), adult, child)


def _balance(comparison: Comparison) -> Iterator[Candidate]:
    evidence = comparison.evidence
    if not (full := features.heavier_side(evidence)):
        return
    columns, empty = evidence.detail.columns, side(1 - evidence.balance.weight.x)
    tilt = (sum(columns[3:]) - sum(columns[:2])) / (sum(columns[3:]) + sum(columns[:2]))
    ends = (columns[-1] - columns[0]) / (columns[-1] + columns[0] + 0.1)
    lean = 0.5 * (evidence.balance.weight.x - 0.5) / 0.06 + 0.5 * tilt / 0.2 + 0.5 * ends / 0.3
    adult = choose(
        evidence,
        f"More happens on the {full} than on the {empty}. Try a small, firm shape on the {empty} "
        "as a counterweight, or cover that edge with a card to see whether a crop is stronger.",
        f"The interest gathers on the {full}, and the {empty} has less to hold the eye. In a "
        f"quick sketch, move the main shapes towards the {empty}, or answer them there with one "
        "smaller accent.",
    )
    child = (
        f"There is more to see on the {full} of your picture. What could you add on the {empty}?"
    )
    yield Candidate("balance", 0.85 * abs(lean), adult, child)


def _focus(comparison: Comparison) -> Iterator[Candidate]:
    evidence = comparison.evidence
    at = where(evidence.balance.focus)
    if evidence.balance.focus_lead < 0.1 and evidence.detail.busyness > 0.35:
        yield Candidate(
            "balance",
            _EXPERIMENT + 0.03 - evidence.balance.focus_lead,
            f"Several places have about equal contrast. To make one lead, put your darkest dark "
            f"against your lightest light {at}, and soften the edges of its nearest rival.",
            "Choose the most important thing in your picture. Give it a bold outline, so that "
            "everyone looks there first.",
        )


def _rhythm(comparison: Comparison) -> Iterator[Candidate]:
    evidence = comparison.evidence
    at, merit = where(evidence.balance.focus), _EXPERIMENT * comparison.percentile("direction")
    against = {"horizontal": "upright", "vertical": "level or slanting", "diagonal": "opposing"}
    if direction := features.direction(evidence):
        yield Candidate(
            "rhythm",
            merit - 0.03,
            f"Many of the edges are {direction}. Try one clear {against[direction]} accent {at}: "
            "a single line against the flow makes the eye stop there.",
            f"Lots of your lines go the same way. Try a wavy or zigzag line {at} as a surprise.",
        )
    elif (accent := strongest_colour(evidence)) and accent.share < 0.3:
        yield Candidate(
            "rhythm",
            _EXPERIMENT - merit / 2,
            f"Use the {accent.name} to steer the eye. Add three small touches of it, unevenly "
            f"spaced, along a curve that runs from one edge to the shapes {at}.",
            f"Add three little spots of {accent.name}, like stepping stones that lead to the part "
            f"{at}.",
        )
    else:
        yield Candidate(
            "rhythm",
            _EXPERIMENT - merit / 2,
            f"Give the eye a path to follow. In a thumbnail sketch, line up three edges along one "
            f"long curve that ends {at}, then strengthen those edges in the picture.",
            f"Pick a small shape that you like and repeat it three times, like stepping stones "
            f"that lead to the part {at}.",
        )


def _detail(comparison: Comparison) -> Iterator[Candidate]:
    evidence = comparison.evidence
    detail, at = evidence.detail, where(evidence.balance.focus)
    strip = features.quietest_strip(evidence)
    if detail.busyness > 0.45 and detail.quiet < 0.08:
        yield Candidate(
            "detail",
            _EXPERIMENT * comparison.percentile("busyness"),
            f"Nearly every part is active. Keep the crispest marks {at}, and merge the small "
            f"shapes along {strip.words} into one calmer area, so that the eye can rest.",
            "Your picture is full of things to see. Next time, keep one calm space around your "
            "favourite part, so that everyone spots it first.",
        )
    elif detail.quiet > 0.2:
        yield Candidate(
            "detail",
            _EXPERIMENT * comparison.percentile("quiet") + 0.05,
            f"Keep the quiet areas as they are, and work up one small passage {at}, with finer "
            "marks or a change of texture, to reward a closer look.",
            f"Choose one part {at} and add tiny details to it, like dots, stripes or a pattern.",
        )
    else:
        yield Candidate(
            "detail",
            _EXPERIMENT - 0.16,
            f"Let the edges tell the eye what matters. Sharpen two or three of them {at}, and "
            f"soften or lose a few along {strip.words}, so that it falls back.",
            f"Look closely at the part {at}. What tiny thing could you add there for people to "
            "find?",
        )
