"""From 12-megapixel JPEGs to style and scores, each side as a whole command."""

import sys
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from artjury_loadtest.bench.pictures import photographs
from artjury_loadtest.bench.process import run_on
from artjury_loadtest.bench.race import Row

OURS = sys.executable, "-m", "artjury", "evaluate", "--lvlm", "none", "--json"
PLAIN = sys.executable, "-m", "artjury_loadtest.bench.plain_script"
PEER = "A plain script"
FEW = 5
_AVX2 = {
    "ATEN_CPU_CAPABILITY": "avx2",
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
}


def evaluate(paintings: Path | None) -> list[Row]:
    steady, short = _rates(paintings, {})
    return [
        Row("12-megapixel JPEGs through `evaluate`", steady[0], PEER, steady[1], target=5),
        Row(f"{FEW} of them, start-up included", short[0], PEER, short[1]),
    ]


def held_to_avx2(paintings: Path | None) -> list[Row]:
    (ours, theirs), _ = _rates(paintings, _AVX2)
    return [Row("12-megapixel JPEGs through `evaluate`, AVX2 only", ours, PEER, theirs, target=2.5)]


def _rates(paintings: Path | None, variables: Mapping[str, str]) -> tuple[list[float], list[float]]:
    """Start-up cancels out of the difference between a long run and a short one."""
    more = {OURS: 60, PLAIN: 24}
    with TemporaryDirectory() as scratch:
        folders = {
            n: photographs(Path(scratch, str(n)), FEW + n, paintings) for n in (0, *more.values())
        }
        runs = [(command, n) for command in more for n in (0, more[command])]
        rounds = [
            {(command, n): run_on(command, folders[n], variables).seconds for command, n in runs}
            for _ in range(2)
        ]
    best = {run: min(times[run] for times in rounds) for run in runs}
    steady = [n / (best[command, n] - best[command, 0]) for command, n in more.items()]
    return steady, [FEW / best[command, 0] for command in more]
