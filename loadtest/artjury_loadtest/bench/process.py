"""A whole command on a folder of pictures, timed from outside."""

import os
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from artjury.sources.folders import is_meant_as_picture


class Run(NamedTuple):
    seconds: float
    gigabytes: float
    """Resident, at the most."""


def default_environment() -> dict[str, str]:
    """This process's, without its artjury settings."""
    environment = {name: value for name, value in os.environ.items() if "ARTJURY_" not in name}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # Or each start compiles its libraries anew.
    return environment


def run_on(command: Sequence[str | Path], folder: Path, variables: Mapping[str, str]) -> Run:
    """With default settings and nothing stored. The command must print a line for each picture."""
    environment = default_environment()
    with TemporaryDirectory() as empty:
        out, errors = Path(empty, "out"), Path(empty, "errors")
        environment |= {"ARTJURY_DATA_DIR": empty, "ARTJURY_MODELS__DEVICE": "cpu", **variables}
        with out.open("w") as stdout, errors.open("w") as stderr:
            start = time.perf_counter()
            process = subprocess.Popen(
                [*command, folder], env=environment, cwd=empty, stdout=stdout, stderr=stderr
            )
            _, process.returncode, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - start
        pictures = sum(map(is_meant_as_picture, folder.iterdir()))
        if process.returncode or len(out.read_text().splitlines()) != pictures:
            raise RuntimeError(f"{command} did not evaluate every picture:\n{errors.read_text()}")
    return Run(seconds, usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e9 / 1024))
