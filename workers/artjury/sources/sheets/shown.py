"""A stored number, as its cell shows it."""

import re
from datetime import datetime, time
from functools import lru_cache

from xlfmt import format_value

from artjury.sources.sheets.sheet import Cell
from artjury_contracts.spelling import words

_LITERALS = re.compile(r'"[^"]*"|[\\_*].|\[[^]]*\]')


def number_cell(value: float, pattern: str, *, date1904: bool) -> Cell:
    # "General" shortens a long number to fit its column, and the digits may be a file's name.
    plain = f"{value:.15g}"
    if pattern.lower() in ("general", "@", ""):
        return Cell(plain, value)
    try:
        shown = " ".join(format_value(value, pattern[:255], date1904).split())
        if not _is_date_or_time(pattern):
            return Cell(shown, value)
        if value < 1:
            return Cell(shown)
        iso = format_value(value, "yyyy-mm-dd hh:mm:ss", date1904)
        return date_cell(shown, datetime.fromisoformat(iso))
    except (ValueError, ArithmeticError):
        return Cell(plain, value)


def date_cell(shown: str, moment: datetime) -> Cell:
    """03/04/27 is another day in another country, so a whole date is given year first."""
    if shown and (shown[:4].isdigit() or len(words(shown)) < 3):
        return Cell(shown)
    return Cell(moment.date().isoformat() if moment.time() == time() else str(moment))


@lru_cache(maxsize=256)
def _is_date_or_time(pattern: str) -> bool:
    return bool(re.search("[dmyhs]", _LITERALS.sub("", pattern), re.IGNORECASE))
