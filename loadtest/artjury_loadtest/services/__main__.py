"""`make services` and `make services-stop`."""

import subprocess
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import psutil
from cyclopts import App

from artjury.cli.main import run
from artjury_loadtest.services import programs, servers

app = App(name="services")
_SERVERS: dict[str, tuple[Callable[[Path, int], servers.Server], int]] = {
    "kafka": (servers.kafka, 9092),
    "mongo": (servers.mongo, 27017),
}


@app.command
def start() -> None:
    """Run Kafka and MongoDB in the background."""
    if programs.docker_runs():
        subprocess.run(["docker", "compose", "up", "--detach", "--wait", *_SERVERS], check=True)
    else:
        for name, (prepare, port) in _SERVERS.items():
            if not _running(name):
                server = prepare(programs.HOME / "run" / name, port)
                server.start(detached=True)
                (programs.HOME / "run" / name / "pid").write_text(str(server.process.pid))
    print("export ARTJURY_KAFKA__BOOTSTRAP=127.0.0.1:9092")
    print("export ARTJURY_MONGO__URI=mongodb://127.0.0.1:27017")


@app.command
def stop() -> None:
    """Stop them. Their data is kept."""
    if programs.docker_runs():
        subprocess.run(["docker", "compose", "stop", *_SERVERS], check=True)
    for process in filter(None, map(_running, _SERVERS)):
        process.terminate()
        with suppress(psutil.TimeoutExpired):
            process.wait(30)


def _running(name: str) -> psutil.Process | None:
    """The recorded process, unless its id has since gone to another."""
    folder = programs.HOME / "run" / name
    with suppress(FileNotFoundError, psutil.Error):
        process = psutil.Process(int((folder / "pid").read_text()))
        if any(str(folder) in argument for argument in process.cmdline()):
            return process
    return None


if __name__ == "__main__":
    run(app)
