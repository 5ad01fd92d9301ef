"""A labelled picture, and what every table of them has in common."""

import hashlib
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple, Self

from artjury.aansps.scorer import SCORES
from artjury.sources.catalogue import Choice, choice
from artjury.sources.folders import Finder
from artjury.sources.notices import Say
from artjury.sources.picture_columns import PICTURE_COLUMNS
from artjury.sources.rows import Row
from artjury.sources.table import read_table
from artjury.vision.checkpoint import Source
from artjury_contracts.categories import Category
from artjury_contracts.failures import BadItem
from artjury_contracts.styles import Style

Part = Literal["train", "valid", "test"]
StyleLabel = Style | Literal["other"]

FEWEST_LABELS = 10
# APDDv2's comments are the only part of it that is not UTF-8.
_UNREAD = ("language comment",)


class LabelledWork(NamedTuple):
    name: str
    """As the table wrote it."""
    path: Path | None
    problem: str | None = None
    """Why it has no path."""
    scores: tuple[float, ...] = ()
    """Out of 10, in the order of `SCORES`. NaN where there is none."""
    category: Category | None = None
    part: Part | None = None
    style: StyleLabel | None = None
    artist: str = ""
    source: str = ""

    @property
    def labelled(self) -> list[str]:
        """The scores that it has, and `category` if it has one."""
        given = [n for n, score in zip(SCORES, self.scores, strict=False) if not math.isnan(score)]
        return [*given, "category"] if self.category else given

    def left_out(self, problem: str) -> Self:
        return self._replace(path=None, problem=self.problem or problem)


def label_rows(table: Path, encoding: str | None, say: Say) -> list[Row]:
    if not (
        rows := read_table(table, *PICTURE_COLUMNS, encoding=encoding, unread=_UNREAD, say=say)
    ):
        raise BadItem(f"{table} has no rows below its header.")
    return rows


def picture_finder(table: Path, images: Path | None) -> Finder:
    if images and not images.is_dir():
        raise BadItem(f"{images} is not a folder.")
    return Finder(images or table.parent, [])


def found(row: Row, finder: Finder) -> LabelledWork:
    if not (name := row.text(*PICTURE_COLUMNS)):
        return LabelledWork(row.place, None, "it names no picture")
    try:
        return LabelledWork(name, finder.find(name))
    except BadItem as error:
        return LabelledWork(name, None, str(error))


def label(kind: type[Choice], row: Row, headers: Sequence[str]) -> Choice | None:
    try:
        return choice(kind, row.text(*headers))
    except BadItem as error:
        raise BadItem(f"{row.place}: {error}") from None


def paths_of(works: Sequence[LabelledWork]) -> list[Path]:
    return [work.path for work in works if work.path]


def describe_source(place: Path, works: Sequence[LabelledWork]) -> Source:
    labels = sorted(repr(work._replace(path=None)) for work in works)
    digest = hashlib.sha256("\n".join(labels).encode()).hexdigest()
    name = place.resolve().name.encode(errors="replace").decode()
    return Source(name=name, pictures=len(works), sha256=digest)
