"""HTML for outsiders: a sheet for each work, with its picture inside and only what was chosen."""

import math
from base64 import b64encode
from collections.abc import AsyncIterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from rich.cells import cell_len

from artjury.display import captions
from artjury.evidence.feedback import SOURCE
from artjury.exports.redaction import redacted_cell, redacted_message
from artjury.exports.rows import results_of
from artjury.exports.thumbnails import Copies, with_copies
from artjury.storage.images import ImageStore
from artjury.storage.terms import cells_of
from artjury_contracts.evaluation import Evaluation

TEMPLATES = Environment(
    loader=PackageLoader("artjury.exports"),
    autoescape=True,
    auto_reload=False,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters.update(
    title_of=captions.title_of,
    artist_of=captions.artist_of,
    file_name=captions.file_name,
    texts_in=captions.texts_in,
    counted=captions.counted,
    redacted=redacted_message,
)
TEMPLATES.globals.update(BASES=captions.BASES, FLAGS=captions.FLAGS, FEEDBACK_SOURCE=SOURCE)

BOXES = _PICTURE, _STUDY = (800, 800), (320, 320)


@dataclass(frozen=True)
class Contents:
    """What a sheet holds beside the picture, its title, its artist and the feedback."""

    show: Sequence[str] = ()
    """Columns of the metadata or of the spreadsheet export."""
    scores: bool | None = None
    """Unset, there are scores unless the sheet is for a child."""
    comments: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The jurors', by work."""


def cells_in(work: Evaluation, column: str) -> list[str]:
    """A column of the entrants' comes before a result of that name."""
    if cells := [cell for cell in cells_of(work, column) if cell.strip()]:
        return cells
    result = results_of(work).get(column.lower().replace(" ", "_"))
    return [str(result)] if result is not None and str(result).strip() else []


async def write_html(
    path: Path, works: AsyncIterable[Evaluation], images: ImageStore, contents: Contents
) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.write(opening("Evaluations"))
        number = 0
        async for work, copies in with_copies(works, images, *BOXES):
            file.write(sheet(work, number := number + 1, copies, contents))
        file.write(closing())


def opening(title: str) -> str:
    return str(_macros().opening(title))


def closing() -> str:
    return str(_macros().closing())


def sheet(work: Evaluation, number: int, copies: Copies, contents: Contents) -> str:
    """`number` tells it from the other sheets of its file."""
    for_child = work.audience == "child"
    scores = not for_child if contents.scores is None else contents.scores
    # A model's critique may name a movement or a score.
    with_critique = scores or not for_child or "critique" in work.edited
    critique = work.aeki.critique if work.aeki and with_critique else ""
    details = {column: redacted_cell(", ".join(cells_in(work, column))) for column in contents.show}
    comments = contents.comments.get(work.id, ())
    html = _macros().sheet(
        work,
        number,
        picture=_embedded(copies.get(_PICTURE)),
        study=work.evidence and _embedded(copies.get(_STUDY)),
        details={column: text for column, text in details.items() if text},
        critique=critique,
        comments=comments,
        scores=scores,
        points=_type_size(work, [critique, *comments, *details.values()], scores),
    )
    return str(html)


def _type_size(work: Evaluation, texts: list[str], scores: bool) -> float:
    """The largest that leaves room for the picture, in a wide face such as DejaVu Serif.

    Paper is used up by the square of the size. Headings, studies and scores count as so much text.
    """
    remarks = [work.feedback.strength, work.feedback.next_step] if work.feedback else []
    texts = [*texts, *(remark.text for remark in remarks if remark)]
    length = sum(cell_len(line) + 60 for text in texts for line in text.splitlines())
    length += 4 * len(captions.title_of(work)) + 2400 + 1400 * scores
    return round(min(max(690 / math.sqrt(length), 7), 11), 1)


def _macros() -> Any:
    return TEMPLATES.get_template("export.html").module


def _embedded(jpeg: bytes | None) -> str | None:
    return f"data:image/jpeg;base64,{b64encode(jpeg).decode()}" if jpeg else None
