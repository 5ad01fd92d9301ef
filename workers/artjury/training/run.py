"""What every training run has: a checkpoint to write, a report beside it, and a voice."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from torch import Tensor

from artjury.display.report import Report
from artjury.display.table import print_table
from artjury.display.terminal import printable
from artjury.training.features import CONSOLE, Extractor, View
from artjury.training.labels import FEWEST_LABELS, LabelledWork, paths_of
from artjury.vision.checkpoint import Provenance, save_checkpoint
from artjury_contracts.failures import BadItem, Misconfigured


class Run:
    def __init__(self, title: str, out: Path, extractor: Extractor) -> None:
        """Refuses now what would only fail after the work."""
        if out.suffix != ".safetensors" or out.is_dir():
            raise Misconfigured(f"{out}: the checkpoint must be a file that ends in .safetensors.")
        if not (out.parent.is_dir() and os.access(out.parent, os.W_OK)):
            raise Misconfigured(f"{out.parent} is not a folder that can be written to.")
        self.out, self.extractor, self.report = out, extractor, Report(title)
        self._left_out: list[tuple[str, str]] = []

    def say(self, text: str) -> None:
        _print(text)
        self.report.text(text)

    def table(self, title: str, header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
        self.report.heading(title)
        self.report.table(header, rows)
        print(f"\n{title}\n")
        print_table(header, rows)

    def usable(self, works: Sequence[LabelledWork]) -> list[LabelledWork]:
        """Those whose picture was found and, as far as is known, can be read."""
        kept, lost = [], []
        for work in works:
            if problem := self.extractor.problems.get(work.path) if work.path else work.problem:
                lost.append((work.name, problem))
            else:
                kept.append(work)
        for name, problem in lost:
            _print(f"Left out {name}: {problem}")
        self._left_out += lost
        if len(kept) < FEWEST_LABELS:
            raise BadItem(
                f"Only {len(kept)} of the {len(works)} pictures can be used, and training needs "
                f"{FEWEST_LABELS}. If they are in another folder, name it with --images."
            )
        return kept

    def embedded(self, listed: Sequence[LabelledWork]) -> tuple[list[LabelledWork], Tensor]:
        """The works that can be read, and the embedding of each."""
        found = self.usable(listed)
        embeddings = self.extractor.embeddings([View(path) for path in paths_of(found)])
        return self.usable(found), embeddings[~embeddings.isnan().any(1)]

    def finish(self, tensors: Mapping[str, Tensor], provenance: Provenance) -> None:
        report = self.out.with_suffix(".html")
        save_checkpoint(self.out, tensors, provenance)
        if self._left_out:
            self.report.heading(f"{len(self._left_out)} pictures left out")
            self.report.table(["Picture", "Cause"], self._left_out)
        self.report.write(report)
        _print(f"\nWrote {self.out} and {report}")


def _print(text: str) -> None:
    CONSOLE.print(printable(text))
