"""The expert weight matrix: Table 1 of the paper, or a user's own table."""

import csv
import hashlib
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

from artjury_contracts.evaluation import Weights
from artjury_contracts.styles import Principle, Style

TABLE_1 = Path(__file__).with_name("table1.csv")
NEUTRAL: Weights = dict.fromkeys(Principle, 1 / len(Principle))


@dataclass(frozen=True)
class Matrix:
    name: str
    rows: dict[Style, Weights]


def load_matrix(path: Path | None = None) -> Matrix:
    """Its name holds a digest of the weights, so that an edited table is another matrix."""
    path = path or TABLE_1
    with path.open(encoding="utf-8-sig") as file:
        table = list(csv.DictReader(file))
    rows = {Style(row["style"]): _normalise([Fraction(row[p]) for p in Principle]) for row in table}
    digest = hashlib.sha256(repr([rows[style] for style in Style]).encode()).hexdigest()
    return Matrix(f"{path.stem}@{digest[:8]}", rows)


def _normalise(saliences: list[Fraction]) -> Weights:
    """Equation 5, in exact arithmetic: a weight that equals a threshold must stay equal to it."""
    total = sum(saliences)
    return {p: float(salience / total) for p, salience in zip(Principle, saliences, strict=True)}
