"""Which evaluations a batch of outcomes publishes."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from artjury.screening.duplicates import Verdict
from artjury.storage.work import Work
from artjury_contracts.evaluation import Evaluation
from artjury_contracts.messages import Outcome


class Joined(NamedTuple):
    work: Work
    results: list[Evaluation]


def with_results(
    outcomes: Sequence[Outcome], works: Sequence[Work], verdicts: Mapping[str, Verdict]
) -> list[Joined]:
    """An outcome publishes the work that it finishes, after any finished copy of that work."""
    joined = []
    for outcome, work in zip(outcomes, works, strict=True):
        if (verdict := verdicts.get(work.id)) and verdict.work.picture.since == work.picture.since:
            work = work.with_duplicate(verdict.work.picture.duplicate)
        joined.append(Joined(work, [e for e in _finished(work) if e.sending == outcome.sending]))
    published = {result.id for _, results in joined for result in results}
    last = {work.id: results for work, results in joined}
    for work, changed in verdicts.values():
        if changed and work.id not in published:
            flag = work.picture.duplicate
            last.get((flag and flag.of) or "", joined[-1].results)[:0] = _finished(work)
    return joined


def _finished(work: Work) -> list[Evaluation]:
    return [work.shown] if work.shown and work.shown.status != "pending" else []
