"""The little of a work that counts, ranks and in-memory indexes need. It is stored ready made."""

from itertools import islice
from typing import Literal, NamedTuple

from pydantic_core import from_json, to_json

from artjury.display.captions import texts_in, title_of
from artjury.storage.terms import MAX_CELLS
from artjury.storage.work import Picture
from artjury_contracts.evaluation import Aeki, Apart, Evaluation, Status
from artjury_contracts.flags import FlagKind

_MAX_VALUE = 100


class Summary(NamedTuple):
    id: str
    changed: int = 0
    """Where its last write stands in the store's changes."""
    status: Status | Literal["deleted"] = "deleted"
    collection: str = ""
    picture: str | None = None
    since: str = ""
    """The first sending that brought this picture."""
    source: str | None = None
    title: str = ""
    style: str | None = None
    style_model: str | None = None
    total: float | None = None
    checkpoint: str | None = None
    overall: float | None = None
    critic: str | None = None
    """The provider, the model and the weights that were used."""
    apart: Apart | None = None
    flags: tuple[FlagKind, ...] = ()
    duplicate_of: str | None = None
    """Even if a person has cleared the flag."""
    measured: bool = False
    columns: tuple[tuple[str, str], ...] = ()
    """The short values of the metadata, to offer as filters."""

    def packed(self) -> str:
        return to_json(self[2:]).decode()

    @classmethod
    def unpacked(cls, id: str, changed: int, packed: str) -> "Summary":
        return cls(id, changed, *from_json(packed))


def summary_of(evaluation: Evaluation, picture: Picture | None = None) -> Summary:
    style, aansps, aeki = evaluation.style, evaluation.aansps, evaluation.aeki
    short = (
        (column, text)
        for column, value in evaluation.metadata.items()
        for text in texts_in(value)
        if text.strip() and max(len(text), len(column)) <= _MAX_VALUE
    )
    return Summary(
        id=evaluation.id,
        status=evaluation.status,
        collection=evaluation.collection,
        picture=evaluation.image.sha256 if evaluation.image else None,
        since=picture.since if picture else evaluation.sending,
        source=evaluation.source,
        title=title_of(evaluation)[:_MAX_VALUE],
        style=style.label if style else None,
        style_model=style.model if style else None,
        total=round(aansps.total, 4) if aansps else None,
        checkpoint=aansps.checkpoint if aansps else None,
        overall=round(aeki.overall, 4) if aeki else None,
        critic=_critic_of(aeki) if aeki else None,
        apart=_why_apart(evaluation),
        flags=tuple(dict.fromkeys(flag.kind for flag in evaluation.flags)),
        duplicate_of=picture.duplicate.of if picture and picture.duplicate else None,
        measured=evaluation.evidence is not None,
        columns=tuple(islice(short, MAX_CELLS)),
    )


def _critic_of(aeki: Aeki) -> str:
    weights = " ".join(f"{weight:.4g}" for _, weight in sorted(aeki.weights.items()))
    return f"{aeki.provider} {aeki.model} {weights}"


def _why_apart(evaluation: Evaluation) -> Apart | None:
    if evaluation.ineligible:
        return "ineligible"
    for flag in evaluation.flags:
        if flag.kind == "blank" or flag.kind == "not_artwork":
            return flag.kind
    return None
