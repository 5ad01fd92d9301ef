"""What a work and its scores are called, wherever they are shown or searched."""

from collections.abc import Iterator

from pydantic import JsonValue

from artjury_contracts.evaluation import Aansps, Evaluation


def file_name(evaluation: Evaluation) -> str:
    """Without its folder or query, which may be private."""
    source = evaluation.source or ""
    if "://" in source:
        source = source.partition("?")[0]
    return source.replace("\\", "/").rstrip("/").rpartition("/")[2] or evaluation.id


def title_of(evaluation: Evaluation) -> str:
    names = ("title", "artwork title", "title of work", "work title", "titre", "titel", "título")
    return _first_of(evaluation, names) or file_name(evaluation)


def artist_of(evaluation: Evaluation) -> str:
    names = ("artist", "artist name", "entrant", "student", "author", "artiste", "künstler", "name")
    return _first_of(evaluation, names)


def _first_of(evaluation: Evaluation, names: tuple[str, ...]) -> str:
    known = {key.lower().replace("_", " "): value for key, value in evaluation.metadata.items()}
    return next((" ".join(texts_in(known[name])) for name in names if name in known), "")


def texts_in(value: JsonValue) -> Iterator[str]:
    if isinstance(value, dict | list):
        for child in value.values() if isinstance(value, dict) else value:
            yield from texts_in(child)
    elif value is not None:
        yield str(value)


def attributes_basis(aansps: Aansps) -> str:
    """One word if the scored attributes share their basis, else the basis of each."""
    each = {
        name: aansps.basis[name] for name, score in aansps.attributes.items() if score is not None
    }
    if len(set(each.values())) == 1:
        return each.popitem()[1]
    return "; ".join(f"{name}: {basis}" for name, basis in each.items())
