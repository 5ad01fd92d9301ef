"""Measures the reference paintings with which evidence is compared."""

import json
from collections import defaultdict

from artjury.evidence.measure import measure
from artjury.evidence.references import FEWEST, summarise
from artjury.study.record import StudiedWork
from artjury.study.sample import rendition_of
from artjury_contracts.evidence import Evidence
from artjury_contracts.failures import BadItem
from artjury_contracts.styles import Style


def build_references(works: list[StudiedWork]) -> str:
    """JSON, with a line for each style."""
    if len(works) < FEWEST:
        raise BadItem(f"References need at least {FEWEST} pictures, not {len(works)}.")
    by_style: dict[Style | None, list[Evidence]] = defaultdict(list)
    for work in works:
        by_style[work.style].append(measure(rendition_of(work)))
    lines = (
        f'"{style}":{json.dumps(figures, separators=(",", ":"))}'
        for style, figures in summarise(by_style).items()
    )
    return "{\n" + ",\n".join(lines) + "\n}"
