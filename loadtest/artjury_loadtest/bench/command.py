"""`artjury-loadtest bench`."""

import asyncio
import inspect
import os
import platform
import re
import sys
from concurrent.futures import ProcessPoolExecutor
from importlib.metadata import version
from multiprocessing import get_context
from pathlib import Path
from pkgutil import resolve_name

from artjury.display.table import print_table
from artjury_contracts.failures import Misconfigured
from artjury_loadtest.bench.race import Row, Skipped

BENCHMARKS = {
    "default-command": "artjury_loadtest.bench.default_command:default_command",
    "aansps": "artjury_loadtest.bench.aansps:on_cpu",
    "aansps-gpu": "artjury_loadtest.bench.aansps:on_gpu",
    "critique": "artjury_loadtest.bench.critique:critique",
    "evaluate": "artjury_loadtest.bench.evaluate:evaluate",
    "evaluate-avx2": "artjury_loadtest.bench.evaluate:held_to_avx2",
    "models": "artjury_loadtest.bench.models:models",
    "intake": "artjury_loadtest.bench.intake:intake",
    "kafka": "artjury_loadtest.bench.kafka:one_stage",
    "pipeline": "artjury_loadtest.bench.pipeline:six_stages",
    "kafka-photographs": "artjury_loadtest.bench.pipeline:photographs_through_kafka",
}


def bench(*names: str, paintings: Path | None = None, baseline: Path | None = None) -> None:
    """Time artjury beside what a user could pick instead, and print a Markdown table.

    Parameters
    ----------
    names
        The benchmarks to run. Without any, all that this machine can run.
    paintings
        A folder of them. The benchmarks of 12-megapixel JPEGs enlarge 65, or else draw their own.
    baseline
        The `artjury` program of an earlier version, for `default-command`.
    """
    if unknown := [name for name in names if name not in BENCHMARKS]:
        raise Misconfigured(f"No benchmark is named {unknown[0]}. Try: {', '.join(BENCHMARKS)}.")
    rows: list[Row] = []
    options = {"paintings": paintings, "baseline": baseline}
    for name in names or BENCHMARKS:
        # A process each, so that none inherits another's threads, memory or caches.
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            try:
                rows += process.submit(_run, BENCHMARKS[name], options).result()
            except Skipped as reason:
                print(f"Skipped {name}: {reason}", file=sys.stderr)
            except ModuleNotFoundError as error:
                print(f"Skipped {name}: {error.name} comes with `make install`", file=sys.stderr)
    print(hardware(), end="\n\n")
    print_table(["Work", "artjury", "Beside", "Its figure", "Ratio", "Target"], map(cells, rows))


def _run(name: str, options: dict[str, Path | None]) -> list[Row]:
    benchmark = resolve_name(name)
    rows = benchmark(*(options[option] for option in inspect.signature(benchmark).parameters))
    return list(asyncio.run(rows) if inspect.iscoroutine(rows) else rows)


def cells(row: Row) -> tuple[str, ...]:
    ours, theirs = (f"{rate:{',.0f' if rate >= 100 else '.3g'}}" for rate in (row.ours, row.theirs))
    verdict = (
        f"{row.target:.2g}x, {'met' if row.ratio >= row.target else 'missed'}" if row.target else ""
    )
    return row.work, f"{ours} {row.unit}", row.peer, theirs, f"{row.ratio:.2f}x", verdict


def hardware() -> str:
    info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    processor = named[1] if named else platform.processor()
    return (
        f"{os.cpu_count()} cores of {processor}; "
        f"Python {platform.python_version()}, torch {version('torch')}"
    )
