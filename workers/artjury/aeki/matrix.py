"""The expert weight matrix: Table 1 of the paper, or a user's own table."""

import hashlib
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

from artjury.sources.rows import Row
from artjury.sources.sheets.delimited import OR_NAME_THE_ENCODING
from artjury.sources.table import read_table
from artjury_contracts.evaluation import Weights
from artjury_contracts.failures import BadItem, Misconfigured
from artjury_contracts.styles import Principle, Style

TABLE_1 = Path(__file__).with_name("table1.csv")
NEUTRAL: Weights = dict.fromkeys(Principle, 1 / len(Principle))

_STYLE = ("style", "artistic category")


@dataclass(frozen=True)
class Matrix:
    name: str
    rows: dict[Style, Weights]


def load_matrix(path: Path | None = None) -> Matrix:
    """Its name holds a digest of the weights, so that an edited table is another matrix."""
    path = path or TABLE_1
    try:
        rows = _read(path)
    except BadItem as error:
        cause = str(error).removesuffix(OR_NAME_THE_ENCODING)  # That option is for catalogues.
        raise Misconfigured(f"The weight table is not valid. {cause}") from None
    digest = hashlib.sha256(repr([list(rows[style].values()) for style in Style]).encode())
    return Matrix(f"{path.stem}@{digest.hexdigest()[:8]}", rows)


def _read(path: Path) -> dict[Style, Weights]:
    rows: dict[Style, Weights] = {}
    for row in read_table(path, *_STYLE):
        name = row.text(*_STYLE)
        try:
            style = Style(name)
        except ValueError:
            raise BadItem(f"{row.place}: {name[:50]!r} is none of {', '.join(Style)}") from None
        if style in rows:
            raise BadItem(f"{row.place}: {style} has a row already")
        rows[style] = _normalise(row)
    if missing := [style for style in Style if style not in rows]:
        raise BadItem(f"{path.name}: there is no row for {', '.join(missing)}")
    return rows


def _normalise(row: Row) -> Weights:
    """Equation 5, in exact arithmetic: a weight that equals a threshold must stay equal to it."""
    saliences = {}
    for number, principle in enumerate(Principle, 1):
        value = row.number(principle, principle.caption, f"w{number}")
        if value is None or value < 0:
            raise BadItem(f"{row.place}: {principle} needs a number that is 0 or more")
        # Twelve digits give back the decimal that was typed, from a percentage or a formula too.
        saliences[principle] = Fraction(f"{value:.12g}")
    if not (total := sum(saliences.values())):
        raise BadItem(f"{row.place}: every weight is 0")
    return {principle: float(salience / total) for principle, salience in saliences.items()}
