"""What a work and its scores are called, wherever they are shown or searched."""

import re
from collections.abc import Iterator

from pydantic import JsonValue

from artjury_contracts.evaluation import Aansps, Evaluation

BASES = {
    "human-rated": "model fitted to people's ratings of other works",
    "model-labelled": "model fitted to another model's labels",
}
"""The bare terms, beside a score, would read as if a person had given it."""

FLAGS = {
    "duplicate": "Duplicate",
    "not_artwork": "Not an artwork",
    "blank": "Blank",
    "blurred": "Blurred",
    "small": "Small",
    "framed": "Framed",
}

_TITLE = (
    "title",
    "artwork title",
    "title of work",
    "work title",
    "title of your artwork",
    "title of artwork",
    "title of your work",
    "titre",
    "titel",
    "título",
)
_ARTIST = (
    "artist",
    "artist name",
    "entrant",
    "student",
    "author",
    "your name",
    "full name",
    "student name",
    "entrant name",
    "artiste",
    "künstler",
    "name",
)


def last_part(place: str) -> str:
    """Of a path or an address, without the folders, user or parameters, which may be private."""
    if "://" in place:
        place = re.split("[?#;]", re.sub("(?<=://)[^/?#]*@", "", place))[0]
    return place.replace("\\", "/").rstrip("/").rpartition("/")[2]


def file_name(evaluation: Evaluation) -> str:
    return last_part(evaluation.source or "") or evaluation.id


def title_column(evaluation: Evaluation) -> str:
    return _first_of(evaluation, _TITLE)


def artist_column(evaluation: Evaluation) -> str:
    return _first_of(evaluation, _ARTIST)


def title_of(evaluation: Evaluation) -> str:
    return _text_in(evaluation, title_column(evaluation)) or file_name(evaluation)


def artist_of(evaluation: Evaluation) -> str:
    return _text_in(evaluation, artist_column(evaluation))


def _first_of(evaluation: Evaluation, names: tuple[str, ...]) -> str:
    known = {key.lower().replace("_", " "): key for key in evaluation.metadata}
    return next((known[name] for name in names if name in known), names[0])


def _text_in(evaluation: Evaluation, column: str) -> str:
    return " ".join(texts_in(evaluation.metadata.get(column)))


def texts_in(value: JsonValue) -> Iterator[str]:
    if isinstance(value, dict | list):
        for child in value.values() if isinstance(value, dict) else value:
            yield from texts_in(child)
    elif value is not None:
        yield str(value)


def attributes_basis(aansps: Aansps) -> str:
    """One phrase if the scored attributes share their basis, else the basis of each."""
    each = {
        name: BASES[aansps.basis[name]]
        for name, score in aansps.attributes.items()
        if score is not None
    }
    if len(set(each.values())) == 1:
        return each.popitem()[1]
    return "; ".join(f"{name}: {basis}" for name, basis in each.items())


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
