"""The two tables: faults that were caught, and real works that were flagged."""

from collections import Counter, defaultdict

from artjury.display.table import print_table
from artjury.training.screening.corpus import Entry
from artjury_contracts.evaluation import Evaluation
from artjury_contracts.flags import FlagKind

_ALL = "~"
"""In place of a group. It sorts last."""


def print_rates(entries: list[Entry], works: list[Evaluation]) -> None:
    # A source may hold one picture twice, and a copy of either rightly names the first.
    names = {
        entry.view.path: {work.id, *(flag.of for flag in work.flags if flag.of)}
        for entry, work in zip(entries, works, strict=True)
        if not entry.view.method
    }
    caught: dict[tuple[FlagKind, str], list[bool]] = defaultdict(list)
    flagged: dict[str, list[list[FlagKind]]] = defaultdict(list)
    for entry, work in zip(entries, works, strict=True):
        if entry.kind:
            right = {None, *names[entry.view.path]}
            hit = any(flag.kind == entry.kind and flag.of in right for flag in work.flags)
            caught[entry.kind, entry.group].append(hit)
            caught[entry.kind, _ALL].append(hit)
        else:
            # A thumbnail is small, and a planted drawing repeats its model. Neither is a mistake.
            true = ("small", "duplicate") if entry.view.method else ("small",)
            kinds = [flag.kind for flag in work.flags if flag.kind not in true]
            flagged[entry.group].append(kinds)
            flagged[_ALL].append(kinds)
    print_table(
        ["Should be flagged", "Pictures", "Caught"],
        [
            [f"{kind}: {_label(group)}", len(hits), f"{sum(hits) / len(hits):.1%}"]
            for (kind, group), hits in sorted(caught.items())
        ],
    )
    print_table(
        ["Should pass", "Pictures", "Flagged", "As"],
        [
            [_label(group), len(each), f"{sum(map(bool, each)) / len(each):.1%}", _tally(each)]
            for group, each in sorted(flagged.items())
        ],
    )


def _label(group: str) -> str:
    return "all" if group == _ALL else group.replace("_", " ")


def _tally(each: list[list[FlagKind]]) -> str:
    kinds = Counter(kind for kinds in each for kind in kinds)
    return ", ".join(f"{count} {kind}" for kind, count in kinds.most_common())
