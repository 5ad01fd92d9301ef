"""One spreadsheet row for each evaluation, in memory that does not grow with their number."""

import json
from collections.abc import Iterator
from typing import IO

from pydantic import JsonValue

from artjury.display.captions import BASES, artist_of, attributes_basis, file_name, title_of
from artjury.exports.redaction import redacted_cell, redacted_message, source_of
from artjury_contracts.categories import Attribute
from artjury_contracts.evaluation import Evaluation
from artjury_contracts.styles import Principle

Cell = str | float | None

_FIRST = ("file", "title", "artist")
_STANDING = ("collection", "status", "earlier_result", "ineligible", "flags", "flag_details")
_JURY = ("jury_mark", "jury_marks", "jury_predicted", "jury_low", "jury_high")
_STYLE = ("style", "style_confidence", "style_uncertain", "style_chosen_by")
_AANSPS = ("aansps_total", "aansps_rank", "aansps_rank_in_style", "aansps_total_basis")
_AEKI = ("aeki_overall", "aeki_rank_in_style", "aeki_model", *Principle)
_WORDS = ("critique", "strength", "next_step")
_ATTRIBUTES = ("category", "attributes_basis", *(f"aansps_{name}" for name in Attribute))
_ORIGIN = ("edited", "errors", "id", "source")
_LAST = (*_STANDING, *_JURY, *_STYLE, *_AANSPS, *_AEKI, *_WORDS, *_ATTRIBUTES, *_ORIGIN)
RESULT_COLUMNS = frozenset({*_FIRST, *_LAST})
_MAX_METADATA_COLUMNS = 200


class Rows:
    """Rows wait in a file, as the metadata columns are known only at the end."""

    def __init__(self, spool: IO[str]) -> None:
        self._spool = spool
        self._metadata: dict[str, None] = {}

    def add(self, evaluation: Evaluation) -> None:
        row = results_of(evaluation)
        overflow = {}
        for key, value in evaluation.metadata.items():
            if key in _FIRST and value == row[key]:
                continue
            # A column of the entrants' must not pass for one of the results.
            taken = key in RESULT_COLUMNS or key.startswith("metadata")
            name = f"metadata.{key}" if taken else key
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
        self._spool.seek(0)
        for row in map(json.loads, self._spool):
            yield [row.get(name) for name in header]


def _cell(value: JsonValue) -> Cell:
    """A spreadsheet keeps 15 digits of a number, so a longer one goes as text."""
    if value is None:
        return None
    if isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e15:
        return value
    return redacted_cell(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))


def results_of(work: Evaluation) -> dict[str, Cell]:
    """Each of the `RESULT_COLUMNS` that the work has."""
    return {
        "file": file_name(work),
        "title": title_of(work),
        "artist": artist_of(work),
        "collection": work.collection,
        "status": work.status,
        "earlier_result": "yes" if work.earlier else "",
        "ineligible": work.ineligible,
        "flags": ", ".join(flag.kind for flag in work.flags),
        "flag_details": "; ".join(flag.detail for flag in work.flags),
        "edited": ", ".join(work.edited),
        "errors": "; ".join(f"{one.stage}: {redacted_message(one.cause)}" for one in work.errors),
        "id": work.id,
        "source": source_of(work),
        **_judgements(work),
        **_scores(work),
    }


def _judgements(work: Evaluation) -> dict[str, Cell]:
    row: dict[str, Cell] = {}
    if jury := work.jury:
        for name, figure in jury:
            row[f"jury_{name}"] = figure and round(figure, 3)
    if style := work.style:
        row["style"] = style.label
        row["style_confidence"] = round(style.confidence, 3)
        row["style_uncertain"] = "yes" if style.uncertain else "no"
        row["style_chosen_by"] = style.chosen_by
    if feedback := work.feedback:
        row["strength"] = feedback.strength.text
        row["next_step"] = feedback.next_step.text if feedback.next_step else None
    if ranks := work.ranks:
        places = {
            "aansps_rank": ranks.aansps,
            "aansps_rank_in_style": ranks.aansps_in_style,
            "aeki_rank_in_style": ranks.aeki,
        }
        row |= {column: place.rank for column, place in places.items() if place}
    return row


def _scores(work: Evaluation) -> dict[str, Cell]:
    row: dict[str, Cell] = {}
    if aansps := work.aansps:
        row["aansps_total"] = round(aansps.total, 3)
        row["aansps_total_basis"] = BASES[aansps.basis["total"]]
        row["category"] = aansps.category
        row["attributes_basis"] = attributes_basis(aansps)
        for attribute, score in aansps.attributes.items():
            row[f"aansps_{attribute}"] = score and round(score, 3)
    if aeki := work.aeki:
        row["aeki_overall"] = round(aeki.overall, 2)
        row["aeki_model"] = redacted_message(aeki.model)
        row["critique"] = aeki.critique
        for principle, score in aeki.sub_scores.items():
            row[principle] = round(score, 2)
    return row
