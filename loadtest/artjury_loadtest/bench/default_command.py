"""`artjury evaluate` as a newcomer runs it, critique and all, beside an earlier version."""

import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from artjury.sources.folders import is_meant_as_picture, walk
from artjury_loadtest.bench.process import run_on
from artjury_loadtest.bench.race import Row, Skipped

_PAINTINGS, _MOST_GIGABYTES = 24, 2.5
_PEER = "The baseline"


def default_command(paintings: Path | None, baseline: Path | None) -> list[Row]:
    if not (paintings and baseline):
        raise Skipped("it needs --paintings and --baseline")
    chosen = sorted(filter(is_meant_as_picture, walk(paintings)))[:_PAINTINGS]
    sides: list[tuple[list[str | Path], dict[str, str]]] = [
        ([sys.executable, "-m", "artjury", "evaluate", "--json"], {}),
        ([baseline.absolute(), "evaluate", "--json"], {"ARTJURY_MODELS__CLOSE_CALL": "0"}),
    ]
    with TemporaryDirectory() as one, TemporaryDirectory() as many:
        shutil.copy(chosen[0], one)
        for path in chosen:
            shutil.copy(path, many)
        # The first round fills the disk's cache.
        rounds = [[run_on(command, Path(one), env) for command, env in sides] for _ in range(2)]
        alone, theirs_alone = map(min, zip(*rounds, strict=True))
        ours, theirs = (run_on(command, Path(many), env) for command, env in sides)
    whole = f"`evaluate`, {len(chosen)} paintings, whole process"
    lighter = theirs.gigabytes / _MOST_GIGABYTES
    return [
        Row(whole, ours.seconds, _PEER, theirs.seconds, 2, "s"),
        Row("Its resident memory", ours.gigabytes, _PEER, theirs.gigabytes, lighter, "GB"),
        Row("One painting, start to result", alone.seconds, _PEER, theirs_alone.seconds, 2, "s"),
    ]
