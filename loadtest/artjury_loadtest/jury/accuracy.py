"""The protocols: a few marks of one juror, a search for the best works, and a panel."""

import numpy as np

from artjury.jury.consensus import Floats
from artjury.jury.report import srocc
from artjury_loadtest.jury.trial import Trial

_MARKS, _BATCH = 40, 10
_PANEL, _JURORS_A_WORK = 6, 2


async def from_few_marks(trial: Trial, marks: Floats, draws: int) -> list[float]:
    """On the other works: the SROCC, its standard error, and how often the interval holds."""
    sroccs, held = [], []
    for draw in range(draws):
        marked, rest = np.split(np.random.default_rng(draw).permutation(len(marks)), [_MARKS])
        await trial.mark_afresh(marked.tolist(), marks)
        figures = await trial.figures()
        sroccs.append(srocc(figures["predicted"][rest], marks[rest]))
        held.append(((figures["low"] <= marks) & (marks <= figures["high"]))[rest].mean())
    return [float(x) for x in (np.mean(sroccs), np.std(sroccs) / draws**0.5, np.mean(held))]


async def called_nothing(trial: Trial, marks: Floats, draws: int, *, shuffled: bool) -> float:
    """The share of reports that say that nothing has been learnt."""
    said = 0
    for draw in range(draws):
        chance = np.random.default_rng(draw)
        marked = chance.permutation(len(marks))[:_MARKS].tolist()
        await trial.mark_afresh(marked, chance.permutation(marks) if shuffled else marks)
        said += await trial.says_nothing_learnt()
    return said / draws


async def best_tenth_found(trial: Trial, marks: Floats) -> float:
    """Its share among the third that is marked. Works that tie for its last places share them."""
    await trial.clear()
    marked: list[int] = []
    while left := len(marks) // 3 - len(marked):
        marked += (batch := await trial.suggested(min(left, _BATCH)))
        await trial.mark((work, "juror", marks[work]) for work in batch)
    places = round(len(marks) / 10)
    last = np.sort(marks)[-places]
    above, tied = marks > last, marks == last
    shares = above + tied * (places - above.sum()) / tied.sum()
    return float(shares[marked].sum() / places)


async def from_a_panel(trial: Trial, marks: Floats, draws: int) -> list[float]:
    """`marks` is (works, people). SROCC with the others of the plain mean, mark and prediction."""
    sroccs = []
    for draw in range(draws):
        chance = np.random.default_rng(draw)
        panel, others = np.split(chance.permutation(marks.shape[1]), [_PANEL])
        jurors = panel[chance.random((len(marks), _PANEL)).argsort(1)[:, :_JURORS_A_WORK]]
        await trial.clear()
        await trial.mark((w, j, marks[w, j]) for w, theirs in enumerate(jurors) for j in theirs)
        figures, truth = await trial.figures(), marks[:, others].mean(1)
        plain = np.take_along_axis(marks, jurors, 1).mean(1)
        sroccs.append([srocc(one, truth) for one in (plain, figures["mark"], figures["predicted"])])
    return [float(mean) for mean in np.mean(sroccs, 0)]
