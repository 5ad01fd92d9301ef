"""The evidence of one rendition."""

from artjury.evidence.colour import measure_colour, palette
from artjury.evidence.composition import measure_balance, measure_detail
from artjury.evidence.lines import measure_lines
from artjury.evidence.pixels import Pixels, rounded
from artjury.evidence.tone import measure_tone
from artjury_contracts.evidence import Evidence


def measure(jpeg: bytes) -> Evidence:
    """Blocks for a few milliseconds, and is safe on many threads."""
    pixels = Pixels.of(jpeg)
    balance = measure_balance(pixels)
    return Evidence(
        aspect=rounded(pixels.aspect, 4),
        palette=palette(pixels),
        tone=measure_tone(pixels),
        color=measure_colour(pixels, balance.focus),
        lines=measure_lines(pixels),
        balance=balance,
        detail=measure_detail(pixels),
    )
