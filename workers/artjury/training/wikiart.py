"""More works by artists whom a table already names, from a copy of WikiArt."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, zip_longest
from pathlib import Path
from random import Random

from artjury.training.datasets import LabelledWork
from artjury_contracts.failures import BadItem
from artjury_contracts.styles import Style

_MOST_OF_A_STYLE = 600


def more_by_the_same_artists(wikiart: Path, listed: Sequence[LabelledWork]) -> list[LabelledWork]:
    """From `Style/artist_title.jpg`. Other artists are left for others to measure with."""
    artists = {work.artist for work in listed}
    oeuvres: dict[Style, dict[str, list[LabelledWork]]] = {
        style: defaultdict(list) for style in Style
    }
    for path in sorted(wikiart.glob("*/*.jpg")):
        style, artist = path.parent.name.lower(), path.name.partition("_")[0]
        if style in oeuvres and artist in artists:
            work = LabelledWork(
                f"{path.parent.name}/{path.name}", path, style=Style(style), artist=artist
            )
            oeuvres[Style(style)][artist].append(work)
    if not any(oeuvres.values()):
        raise BadItem(f"{wikiart} holds no Style/artist_title.jpg by an artist of the table.")
    return [work for style in oeuvres.values() for work in _in_turn(list(style.values()))]


def _in_turn(oeuvres: list[list[LabelledWork]]) -> list[LabelledWork]:
    """One from each artist, round after round, so that the prolific do not crowd out the rest."""
    rounds = zip_longest(*(Random(0).sample(works, len(works)) for works in oeuvres))
    return list(filter(None, chain.from_iterable(rounds)))[:_MOST_OF_A_STYLE]
