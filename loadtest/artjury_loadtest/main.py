"""The `artjury-loadtest` command. Each subcommand is imported only when it is called."""

import sys

from cyclopts import App

from artjury.failures import BadItem, ServiceDown

app = App(name="artjury-loadtest", help="Load tests and benchmarks for artjury.")
app.command("artjury_loadtest.bench.command:bench", name="bench")
app.command("artjury_loadtest.record:record", name="record")
app.command("artjury_loadtest.replay.command:replay", name="replay")
app.command("artjury_loadtest.standin.command:standin", name="standin")


def main() -> None:
    try:
        app()
    except (ServiceDown, BadItem) as error:
        print(error, file=sys.stderr)
        sys.exit(2)
