"""What `evaluate` shows while it works, and when it is done."""

import asyncio
import sys
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Self

from rich.console import Console, RenderableType
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn
from rich.text import Text

from artjury.cli.cards import card, table
from artjury.display.terminal import printable
from artjury.runtime.metrics import IN_FLIGHT
from artjury.runtime.waits import current_waits
from artjury_contracts.evaluation import Evaluation

_MOST_CARDS = 3
_NOTICEABLE = 4
_QUIET = 15
"""Seconds without a result. The local critic alone takes a few."""
_REPEAT_AFTER = 60


def delays(quiet_for: float) -> dict[str, str]:
    """For each stage that keeps the user waiting, why."""
    causes = {wait.stage: wait.cause for wait in current_waits(_NOTICEABLE)}
    if quiet_for < _QUIET or causes:
        return causes
    return {
        sample.labels["stage"]: f"working on {sample.value:g}"
        for family in IN_FLIGHT.collect()
        for sample in family.samples
        if sample.value
    }


class _Bar(Progress):
    delays: Sequence[str] = ()

    def get_renderables(self) -> Iterator[RenderableType]:
        yield from super().get_renderables()
        yield from (Text(line, "yellow") for line in self.delays)


class Display:
    def __init__(self, total: int, *, as_json: bool) -> None:
        self.evaluations: list[Evaluation] = []
        """Those finished so far, in input order and with no gaps."""
        self._early: dict[int, Evaluation] = {}
        self._as_json = as_json
        self._errors = Console(stderr=True, markup=False, emoji=False, highlight=False)
        self._progress = _Bar(
            "Evaluating",
            BarColumn(),
            MofNCompleteColumn(),
            TimeRemainingColumn(),
            console=self._errors,
            transient=True,
            redirect_stdout=False,
            refresh_per_second=2,
            speed_estimate_period=300,
            # On a terminal, the lines of JSON are the progress.
            disable=not self._errors.is_terminal or (as_json and sys.stdout.isatty()),
        )
        self._task = self._progress.add_task("", total=total)
        self._advanced = time.monotonic()

    def __enter__(self) -> Self:
        self._progress.start()
        self._watching = asyncio.create_task(self._show_delays())
        return self

    def __exit__(self, *_: object) -> None:
        self._watching.cancel()
        if not self._progress.disable:
            self._progress.stop()

    async def _show_delays(self) -> None:
        """Under the bar, or where there is none, as a line a minute for each cause."""
        told: dict[str, float] = {}
        while True:
            await asyncio.sleep(0.5)
            now = time.monotonic()
            causes = delays(now - self._advanced)
            lines = [printable(f"Waiting for {stage}: {why}") for stage, why in causes.items()]
            self._progress.delays = lines
            for line in lines if self._progress.disable else ():
                kind = "".join(filter(str.isalpha, line))
                if now >= told.get(kind, 0):
                    told[kind] = now + _REPEAT_AFTER
                    self._errors.print(line, soft_wrap=True)

    def add(self, index: int, evaluation: Evaluation) -> None:
        """An evaluation comes again if a later work shows it to be a duplicate."""
        if index < len(self.evaluations):
            self.evaluations[index] = evaluation
            return
        self._progress.advance(self._task, index not in self._early)
        self._advanced = time.monotonic()
        self._early[index] = evaluation
        while ready := self._early.pop(len(self.evaluations), None):
            self.evaluations.append(ready)
            if self._as_json:
                sys.stdout.buffer.write(ready.model_dump_json().encode() + b"\n")
                sys.stdout.buffer.flush()

    def conclude(self) -> None:
        if not self._as_json:
            console = Console(markup=False, emoji=False, highlight=False)
            few = len(self.evaluations) <= _MOST_CARDS
            console.print(*map(card, self.evaluations) if few else [table(self.evaluations)])
        for evaluation in self.evaluations:
            for error in evaluation.errors:
                line = f"{evaluation.status}: {evaluation.source}: {error.cause}"
                self._errors.print(printable(line), style="red", soft_wrap=True)
        counts = Counter(evaluation.status for evaluation in self.evaluations)
        self._errors.print(", ".join(f"{count} {status}" for status, count in counts.items()))
