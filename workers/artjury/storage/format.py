"""How a work is kept in either store, and which version of that this program knows.

A work is its shown evaluation and, only if there is more to it than that, its history.
"""

from dataclasses import replace

from pydantic import TypeAdapter

from artjury.storage.work import Work
from artjury_contracts.evaluation import Evaluation
from artjury_contracts.failures import Misconfigured

VERSION = 2

_WORK = TypeAdapter(Work)


def check_version(version: int, store: object) -> None:
    if version > VERSION:
        raise Misconfigured(
            f"{store} was written by a newer artjury (its format is {version}, and this one reads "
            f"up to {VERSION}). Nothing in it was changed. Upgrade artjury to open it."
        )


def history_of(work: Work) -> str | None:
    if work.shown and work == Work.of(work.shown, work.revision):
        return None
    return _WORK.dump_json(work, exclude={"revision"}).decode()


def from_history(history: str, revision: int) -> Work:
    return replace(_WORK.validate_json(history), revision=revision)


def from_version_1(id: str, sending: str, evaluation: Evaluation | None, revision: int) -> Work:
    """It kept the parameters of a URL, unless their names looked like those of secrets."""
    if not evaluation:
        return Work(id, floor=sending, revision=revision)
    if evaluation.source and "://" in evaluation.source:
        evaluation = evaluation.model_copy(update={"source": evaluation.source.partition("?")[0]})
    return Work.of(evaluation, revision)
