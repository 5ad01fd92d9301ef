"""How far a verdict can be trusted, measured on marks that the fit did not see."""

import numpy as np
from pydantic import BaseModel, Field

from artjury.jury.consensus import Floats
from artjury.jury.predictor import Marked, fit
from artjury.jury.verdict import Verdict

FEWEST_WORKS = 10
_FOLDS = 10
# Standard errors of a rank correlation. Folds share their training marks, so chance reaches
# further than in a plain test: this lets about 2% of shuffled marks through.
_BEYOND_CHANCE = 2.5
_FEWEST_SHARED = 8
_PLOTTED, _DIFFERENCES = 1000, 5


class Guess(BaseModel):
    id: str
    mark: float
    predicted: float = Field(description="By a fit that saw none of this work's marks.")


class HeldBack(BaseModel):
    srocc: float
    total_srocc: float = Field(description="Of the AANSPS total alone.")
    error: float = Field(description="The mean miss, on the collection's scale.")
    error_of_average: float = Field(description="That of always guessing the average mark.")
    covered: float = Field(description="The share of marks within their 80% interval.")
    works: list[Guess] = Field(description="At most 1,000 of them.")


class Habits(BaseModel):
    name: str
    marks: int
    harshness: float = Field(description="How much lower than the average juror they mark.")
    range: float = Field(description="Their spread, as a multiple of the average juror's.")
    agreement: float | None = Field(description="SROCC with the others, on works in common.")


class Report(BaseModel):
    works: int = Field(description="Eligible ones.")
    marked: int
    marks: int
    learnt: bool = Field(description="Whether held-back marks are predicted beyond chance.")
    held_back: HeldBack | None = Field(description="Null below 10 marked works.")
    agreement: float | None = Field(description="The jurors' mean. Null with too few in common.")
    jurors: list[Habits]
    differences: list[Guess] = Field(description="Where jury and model differ most.")
    findings: list[str] = Field(default=[], description="All this in plain words.")


def report_on(verdict: Verdict) -> Report:
    marked = len(verdict.marked)
    held_back, differences = _held_back(verdict) if marked >= FEWEST_WORKS else (None, [])
    jurors = _habits(verdict)
    agreements = [juror.agreement for juror in jurors if juror.agreement is not None]
    return Report(
        works=int(verdict.works.eligible.sum()),
        marked=marked,
        marks=len(verdict.marks.value),
        learnt=bool(held_back and held_back.srocc * (marked - 1) ** 0.5 > _BEYOND_CHANCE),
        held_back=held_back,
        agreement=float(np.mean(agreements)) if agreements else None,
        jurors=jurors,
        differences=differences,
    )


def srocc(first: Floats, second: Floats) -> float:
    """0 if either does not vary."""
    one, other = (_ranks(values) - (len(values) + 1) / 2 for values in (first, second))
    return float(one @ other / (np.linalg.norm(one) * np.linalg.norm(other) + 1e-12))


def _ranks(values: Floats) -> Floats:
    """Ties share their mean. Importing scipy.stats for this would add a second to a command."""
    _, which, counts = np.unique(values.round(9), return_inverse=True, return_counts=True)
    ranks: Floats = (counts.cumsum() - (counts - 1) / 2)[which]
    return ranks


def _held_back(verdict: Verdict) -> tuple[HeldBack, list[Guess]]:
    works, (rows, marks, doubt) = verdict.works, verdict.training
    # By picture, so that a work is never predicted from a copy of itself.
    pictures = np.unique([works.by_id[id].picture for id in verdict.marked], return_inverse=True)[1]
    predicted, reach = np.zeros(len(rows)), np.zeros(len(rows))
    for fold in range(_FOLDS):
        held = pictures % _FOLDS == fold
        predictor = fit(works, Marked(rows[~held], marks[~held], doubt[~held]), verdict.scale)
        predicted[held] = predictor.mean(rows[held])
        reach[held] = predictor.reach * np.sqrt(predictor.variance(rows[held]) + predictor.noise)
    shown, guessed = verdict.shown(marks), verdict.shown(predicted)
    misses = np.abs(shown - guessed)

    def guesses(order: Floats, count: int) -> list[Guess]:
        chosen = np.argsort(order, kind="stable")[:count]
        return [Guess(id=verdict.marked[i], mark=shown[i], predicted=guessed[i]) for i in chosen]

    inside = (verdict.shown(predicted - reach) <= shown) & (
        shown <= verdict.shown(predicted + reach)
    )
    held_back = HeldBack(
        srocc=srocc(predicted, marks),
        total_srocc=srocc(works.totals[rows], marks),
        error=misses.mean(),
        error_of_average=np.abs(shown - shown.mean()).mean(),
        covered=inside.mean(),
        works=guesses(pictures.astype(float), _PLOTTED),
    )
    return held_back, guesses(-misses, min(_DIFFERENCES, int((misses > 0).sum())))


def _habits(verdict: Verdict) -> list[Habits]:
    (work, juror, _), consensus = verdict.marks, verdict.consensus
    count = consensus.jurors[work]
    others = (consensus.mark[work] * count - consensus.adjusted) / np.maximum(count - 1, 1)
    given = np.bincount(juror)
    habits = []
    for number, theirs in enumerate(np.split(np.argsort(juror), given.cumsum())[:-1]):
        shared = theirs[count[theirs] > 1]
        enough = len(shared) >= _FEWEST_SHARED
        habits.append(
            Habits(
                name=verdict.jurors[number],
                marks=len(theirs),
                harshness=consensus.harshness[number],
                range=consensus.range[number],
                agreement=srocc(consensus.adjusted[shared], others[shared]) if enough else None,
            )
        )
    return habits
