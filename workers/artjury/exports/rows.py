"""One spreadsheet row for each evaluation, in memory that does not grow with their number."""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import IO

from pydantic import JsonValue

from artjury.display.captions import artist_of, attributes_basis, file_name, title_of
from artjury.storage.ranks import standing
from artjury_contracts.categories import Attribute
from artjury_contracts.evaluation import Evaluation
from artjury_contracts.styles import Principle

Cell = str | float | None

_FIRST = ("file", "title", "artist")
_STYLE = ("style", "style_confidence", "style_uncertain", "style_chosen_by")
_AANSPS = ("aansps_total", "aansps_rank_in_style", "aansps_total_basis")
_AEKI = ("aeki_overall", "aeki_rank_in_style", "aeki_model", *Principle, "critique")
_ATTRIBUTES = ("category", "attributes_basis", *(f"aansps_{name}" for name in Attribute))
_LAST = ("status", *_STYLE, *_AANSPS, *_AEKI, *_ATTRIBUTES, "errors", "id", "source")
_TAKEN = {*_FIRST, *_LAST}
_RANKS = {"aansps_total": "aansps_rank_in_style", "aeki_overall": "aeki_rank_in_style"}
_MAX_METADATA_COLUMNS = 200


class Rows:
    """Rows wait in a file, as the metadata columns and the ranks are known only at the end."""

    def __init__(self, spool: IO[str]) -> None:
        self._spool = spool
        self._metadata: dict[str, None] = {}
        self._scores: dict[tuple[Cell, str], list[float]] = defaultdict(list)

    def add(self, evaluation: Evaluation) -> None:
        row = _results(evaluation)
        for name in _RANKS:
            if isinstance(score := row.get(name), float):
                self._scores[row.get("style"), name].append(score)
        overflow = {}
        for key, value in evaluation.metadata.items():
            if key in _FIRST and value == row[key]:
                continue
            # A column of the entrants' must not pass for one of the results.
            name = f"metadata.{key}" if key in _TAKEN or key.startswith("metadata") else key
            if name in self._metadata or len(self._metadata) < _MAX_METADATA_COLUMNS:
                self._metadata[name] = None
                row[name] = _cell(value)
            else:
                overflow[key] = value
        if overflow:
            self._metadata["metadata"] = None
            row["metadata"] = _cell(overflow)
        self._spool.write(json.dumps(row) + "\n")

    @property
    def header(self) -> list[str]:
        return [*_FIRST, *self._metadata, *_LAST]

    def __iter__(self) -> Iterator[list[Cell]]:
        header = self.header
        rankings = {group: sorted(scores) for group, scores in self._scores.items()}
        self._spool.seek(0)
        for row in map(json.loads, self._spool):
            for score, rank in _RANKS.items():
                if score in row:
                    row[rank] = standing(rankings[row.get("style"), score], row[score]).rank
            yield [row.get(name) for name in header]


def _cell(value: JsonValue) -> Cell:
    """A spreadsheet keeps 15 digits of a number, so a longer one goes as text."""
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e15:
        return value
    return json.dumps(value, ensure_ascii=False)


def _results(work: Evaluation) -> dict[str, Cell]:
    row: dict[str, Cell] = {
        "file": file_name(work),
        "title": title_of(work),
        "artist": artist_of(work),
        "status": work.status,
        "errors": "; ".join(f"{error.stage}: {error.cause}" for error in work.errors),
        "id": work.id,
        "source": work.source,
    }
    if style := work.style:
        row["style"] = style.label
        row["style_confidence"] = round(style.confidence, 3)
        row["style_uncertain"] = "yes" if style.uncertain else "no"
        row["style_chosen_by"] = style.chosen_by
    if aansps := work.aansps:
        row["aansps_total"] = round(aansps.total, 3)
        row["aansps_total_basis"] = aansps.basis["total"]
        row["category"] = aansps.category
        row["attributes_basis"] = attributes_basis(aansps)
        for attribute, score in aansps.attributes.items():
            row[f"aansps_{attribute}"] = score and round(score, 3)
    if aeki := work.aeki:
        row["aeki_overall"] = round(aeki.overall, 2)
        row["aeki_model"] = aeki.model
        row["critique"] = aeki.critique
        for principle, score in aeki.sub_scores.items():
            row[principle] = round(score, 2)
    return row
