"""From 12-megapixel JPEGs to style and scores, each side as a whole command."""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from artjury_loadtest.bench.pictures import photographs
from artjury_loadtest.bench.race import Row

OURS = "artjury", "evaluate", "--lvlm", "none", "--json"
PLAIN = ("artjury_loadtest.bench.plain_script",)
PEER = "A plain script"
FEW = 5


def seconds(command: tuple[str, ...], folder: Path) -> float:
    """With default settings, and nothing stored from an earlier run."""
    environment = {name: value for name, value in os.environ.items() if "ARTJURY_" not in name}
    with TemporaryDirectory() as empty:
        start = time.perf_counter()
        done = subprocess.run(
            [sys.executable, "-m", *command, folder],
            env=environment | {"ARTJURY_DATA_DIR": empty, "ARTJURY_MODELS__DEVICE": "cpu"},
            cwd=empty,
            capture_output=True,
            text=True,
        )
        spent = time.perf_counter() - start
    if done.returncode or len(done.stdout.splitlines()) != len(list(folder.iterdir())):
        raise RuntimeError(f"{command[0]} did not evaluate every picture:\n{done.stderr}")
    return spent


def evaluate(paintings: Path | None) -> list[Row]:
    """Start-up cancels out of the difference between a long run and a short one."""
    more = {OURS: 100, PLAIN: 30}
    with TemporaryDirectory() as scratch:
        folders = {
            n: photographs(Path(scratch, str(n)), FEW + n, paintings) for n in (0, *more.values())
        }
        runs = [(command, n) for command in more for n in (0, more[command])]
        rounds = [{run: seconds(run[0], folders[run[1]]) for run in runs} for _ in range(2)]
    best = {run: min(times[run] for times in rounds) for run in runs}
    steady = [n / (best[command, n] - best[command, 0]) for command, n in more.items()]
    short = [FEW / best[command, 0] for command in more]
    return [
        Row("12-megapixel JPEGs through `evaluate`", steady[0], PEER, steady[1], target=3.5),
        Row(f"{FEW} of them, start-up included", short[0], PEER, short[1]),
    ]
