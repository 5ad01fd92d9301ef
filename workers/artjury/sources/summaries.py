"""Rows that are about a table's other rows: units below the header, and totals."""

import re
from collections.abc import Collection

from artjury.sources.notices import Say
from artjury.sources.rows import NOT_GIVEN, Row

_TOTAL = re.compile(
    r"(grand|sub|overall|column)?\W*(totals?|totale|totaal|sum|summe|somme|suma|gesamt|итого|合计"
    r"|合計|count|average|avg|mean|median|moyenne|mittelwert|promedio|min|max|sd)"
    r"(\W+(of\W+)?(all|works|entries|items|rows|marks?|scores?|price|value|result))?"
    r"(\W+\d+(\W+\w+)?)?\W*"
)
_UNIT = re.compile(
    r"[(\[].*[)\]]|units?:?|(in |/ ?)?(mm|cm|m|in|inch(es)?|px|kg|g|%|[$€£¥]|usd|eur|gbp|years?)"
    r"|points?|pts|text|number|date|yyyy[-/.md]*|\d+ ?(-|\N{EN DASH}|to) ?\d+|(out of |/ ?)\d+"
)
_WORD = re.compile(r"[^\W\d_]{2}")


def without_summaries(rows: list[Row], keys: Collection[str], say: Say) -> list[Row]:
    """`keys` are the headers of the columns that say what a row is about."""
    named = [any(_WORD.search(row.cells[key]) for key in keys) for row in rows]
    keys_are_numbers = 2 * sum(named) < len(rows)
    kept = []
    for index, row in enumerate(rows):
        if any(key in row.links for key in keys):
            kept.append(row)
        elif index == 0 and _is_units(row, keys):
            say(f"Left out {row.place}: it holds units.")
        elif _is_totals(row, keys, keys_are_numbers):
            say(f"Left out {row.place}: it holds totals or bare numbers.")
        else:
            kept.append(row)
    return kept


def _is_units(row: Row, keys: Collection[str]) -> bool:
    given = {header: cell.lower() for header, cell in row.cells.items()}
    # 12-3 is a range of marks below "Mark", but may be a number below "File".
    return not any(given[key][:1].isdigit() for key in keys) and all(
        cell in NOT_GIVEN or _UNIT.fullmatch(cell[:100]) for cell in given.values()
    )


def _is_totals(row: Row, keys: Collection[str], keys_are_numbers: bool) -> bool:
    """A label such as "Total" and figures, or figures alone, and nothing that it is about."""
    if any(row.cells[key] and not _TOTAL.fullmatch(row.cells[key][:100].lower()) for key in keys):
        # A table in Excel counts its rows in its last column, whatever that holds.
        counted = all(row.cells[key].isdigit() or not row.cells[key] for key in keys)
        labelled = any(_TOTAL.fullmatch(cell[:100].lower()) for cell in row.cells.values())
        if keys_are_numbers or not counted or not labelled:
            return False
    texts = (cell for header, cell in row.cells.items() if header not in row.numbers)
    return all(
        _TOTAL.fullmatch(cell[:100].lower()) or cell.lower() in NOT_GIVEN or _is_figure(cell)
        for cell in texts
    )


def _is_figure(cell: str) -> bool:
    """Such as `1,250.50`, `£40`, `EUR 40` or `24 works`."""
    return bool(re.fullmatch(r"([A-Z]{3})?[\W\d]+(\s[^\W\d]+)?", cell[:100]))
