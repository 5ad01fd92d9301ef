"""What `evaluate` shows while it works, and when it is done."""

import sys
from collections import Counter
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

from artjury.cli.cards import card, table
from artjury.display.terminal import printable
from artjury_contracts.evaluation import Evaluation

_MOST_CARDS = 3


class Display:
    def __init__(self, total: int, *, as_json: bool) -> None:
        self.evaluations: list[Evaluation] = []
        """Those finished so far, in input order and with no gaps."""
        self._early: dict[int, Evaluation] = {}
        self._as_json = as_json
        self._errors = Console(stderr=True, markup=False, emoji=False, highlight=False)
        self._progress = Progress(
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

    def __enter__(self) -> Self:
        self._progress.start()
        return self

    def __exit__(self, *_: object) -> None:
        if not self._progress.disable:
            self._progress.stop()

    def add(self, index: int, evaluation: Evaluation) -> None:
        self._progress.advance(self._task)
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
