"""Which works train, and which are kept back to measure."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from random import Random

from artjury.sources.notices import Say
from artjury.sources.picture_columns import PICTURE_COLUMNS
from artjury.sources.rows import Row
from artjury.training.labels import FEWEST_LABELS, LabelledWork, Part
from artjury_contracts.failures import BadItem

_PARTS: dict[str, Part] = {
    **dict.fromkeys(["train", "training"], "train"),
    **dict.fromkeys(["valid", "val", "validation"], "valid"),
    **dict.fromkeys(["test", "testing"], "test"),
}


def with_parts(
    table: Path, read: Callable[[Path], list[Row]], say: Say
) -> tuple[list[Row], Sequence[Part | None]]:
    """By the table's own split column, else by the published files beside it, else none."""
    rows = read(table)
    if rows[0].column("split"):
        say("Split: by the table's split column.")
        return rows, [_part(row) for row in rows]
    beside = {part: table.with_name(f"{part}.csv") for part in _PARTS.values()}
    present = [part for part, path in beside.items() if path.is_file()]
    files = {part: read(beside[part]) for part in present if len(present) > 1}
    listed = {_name(row): part for part in files for row in files[part]}
    if not (files and (table == beside["train"] or listed.keys() == set(map(_name, rows)))):
        return rows, [None] * len(rows)
    say(f"Split: by {', '.join(beside[part].name for part in files)}.")
    if table == beside["train"]:
        parts = [part for part in files for _ in files[part]]
        return [row for part in files for row in files[part]], parts
    return rows, [listed[_name(row)] for row in rows]


def keep_back_a_tenth(works: Sequence[LabelledWork]) -> list[LabelledWork]:
    """Seeded, by picture. It stops short of a tenth rather than leave a score too few labels."""
    labels: dict[str, Counter[str]] = defaultdict(Counter)
    for work in works:
        labels[str(work.path)].update(work.labelled)
    counts = Counter(name for work in works for name in work.labelled)
    enough = [name for name, count in counts.items() if count >= FEWEST_LABELS]
    held: set[str] = set()
    for picture in Random(0).sample(sorted(labels), len(labels)):
        left = counts - labels[picture]
        if len(held) < round(len(labels) / 10) and all(left[n] >= FEWEST_LABELS for n in enough):
            held.add(picture)
            counts = left
    return [work._replace(part="valid" if str(work.path) in held else "train") for work in works]


def _name(row: Row) -> str:
    return row.text(*PICTURE_COLUMNS).casefold()


def _part(row: Row) -> Part:
    if (written := row.text("split").casefold()) not in _PARTS:
        raise BadItem(f"{row.place}: split is {written[:50]!r}, not train, valid or test")
    return _PARTS[written]
