"""A stored number, as its cell shows it (ECMA-376 part 1, 18.8.31).

Fractions and exponents, which no file is named by, are given as plain numbers.
"""

import operator
import re
from datetime import datetime, time, timedelta
from decimal import ROUND_HALF_UP, Decimal
from functools import lru_cache

from artjury.sources.sheets.sheet import Cell

_TOKEN = re.compile(r'"[^"]*"|[\\_*].|\[[^]]*\]|general|y+|m+|d+|.', re.IGNORECASE)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)(-?[0-9]+\.?[0-9]*)\]")
_COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    ">": operator.gt,
    ">=": operator.ge,
    "<>": operator.ne,
}
_PADDING = {"0": "0", "#": "", "?": ""}
_DATE_FIELDS = {"yyyy": "%Y", "mm": "%m", "dd": "%d"}

Tokens = list[str]


def number_cell(value: float, pattern: str, *, date1904: bool) -> Cell:
    # "General" shortens a long number to fit its column, and the digits may be a file's name.
    plain = f"{value:.15g}"
    if pattern.lower() in ("general", "@", ""):
        return Cell(plain, value)
    tokens, signed = _section(_sections(pattern[:255]), value)
    try:
        if any(token[0] in "ymdhsYMDHS" for token in tokens):
            return _date(value, tokens, date1904)
        shown = "-" * (signed and value < 0) + _number(Decimal(plain.lstrip("-")), tokens)
    except (ValueError, ArithmeticError):
        shown = plain
    return Cell(" ".join(shown.split()) or plain, value)


def iso_text(moment: datetime) -> str:
    """03/04/27 is another day in another country, so a date is given year first."""
    return moment.date().isoformat() if moment.time() == time() else str(moment)


@lru_cache(maxsize=256)
def _sections(pattern: str) -> list[Tokens]:
    sections: list[Tokens] = [[]]
    for token in _TOKEN.findall(pattern):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return [tokens for tokens in sections if "@" not in tokens] or [["general"]]


def _section(sections: list[Tokens], value: float) -> tuple[Tokens, bool]:
    """The one for this value, and whether a minus is left to be added."""
    conditions = [next(filter(None, map(_CONDITION.match, one)), None) for one in sections]
    if any(conditions):
        for tokens, condition in zip(sections, conditions, strict=True):
            if not condition or _COMPARISONS[condition[1]](value, float(condition[2])):
                return tokens, True
    index = 1 if value < 0 else 2 if value == 0 else 0
    return (sections[index], False) if index < len(sections) else (sections[0], True)


def _literal(token: str) -> str:
    if token.startswith("["):  # A colour, a condition, or a currency with its country.
        return token[2:-1].partition("-")[0] if token.startswith("[$") else ""
    if token[0] in "_*":
        return " "
    return token[1:-1] if token[0] == '"' else token[-1] if token[0] == "\\" else token


def _number(value: Decimal, tokens: Tokens) -> str:
    digits = [at for at, token in enumerate(tokens) if token in _PADDING]
    if not digits:
        return "".join(str(value) if one.lower() == "general" else _literal(one) for one in tokens)
    if re.search(r"[Ee][+-]|/\?|/[1-9]", "".join(token[0] for token in tokens)):
        raise ValueError("an exponent or a fraction")
    point = tokens.index(".") if "." in tokens else len(tokens)
    whole, decimals = [at for at in digits if at < point], [at for at in digits if at > point]
    commas = [at for at, token in enumerate(tokens) if token == "," and at > digits[0]]
    thousands = sum(set(tokens[digits[-1] + 1 : at + 1]) == {","} for at in commas)
    value = value.scaleb(2 * tokens.count("%") - 3 * thousands)
    rounded = value.quantize(Decimal(1).scaleb(-len(decimals)), ROUND_HALF_UP)
    before, _, after = f"{rounded:f}".partition(".")
    before = before.lstrip("0").zfill(sum(tokens[at] == "0" for at in whole))
    parts = dict.fromkeys(commas + digits, "")
    for at, digit in zip(decimals, [*after.rstrip("0"), *[""] * len(decimals)], strict=False):
        parts[at] = digit or _PADDING[tokens[at]]
    if whole and any(at < whole[-1] for at in commas):
        parts[whole[0]] = re.sub(r"(?<=\d)(?=(\d{3})+$)", ",", before)
    else:
        # From the right, as in 000-0000. The first placeholder takes all that is left.
        for at in reversed(whole[1:]):
            before, parts[at] = before[:-1], before[-1:]
        parts |= {whole[0]: before} if whole else {point: f"{before}."}
    return "".join(parts.get(at, _literal(token)) for at, token in enumerate(tokens))


def _date(days: float, tokens: Tokens, date1904: bool) -> Cell:
    # Excel counts a 29 February 1900, so its first 59 days have another origin.
    origin = datetime.fromisoformat("1904-01-01" if date1904 else "1899-12-30")
    moment = origin + timedelta(seconds=round(86_400 * (days + (not date1904 and days < 60))))
    fields = [token.lower() for token in tokens if token[0] in "ymdhsYMDHS"]
    if not any(field[0] in "yd" for field in fields) and days < 1:
        return Cell(moment.time().isoformat())
    if fields[0] == "yyyy" and set(fields) <= set(_DATE_FIELDS):
        codes = (
            _DATE_FIELDS.get(one.lower()) or _literal(one).replace("%", "%%") for one in tokens
        )
        return Cell(moment.strftime("".join(codes)))
    has_day = any(field[0] in "dh" for field in fields)
    return Cell(iso_text(moment) if has_day else moment.strftime("%Y-%m"))
