"""The `artjury-loadtest` command. Each subcommand is imported only when it is called."""

from cyclopts import App

from artjury.cli.main import run

app = App(name="artjury-loadtest", help="Load tests and benchmarks for artjury.")
app.command("artjury_loadtest.bench.command:bench", name="bench")
app.command("artjury_loadtest.gallery:gallery", name="gallery")
app.command("artjury_loadtest.commands:commands", name="commands")
app.command("artjury_loadtest.jury.command:app", name="jury")
app.command("artjury_loadtest.screening.command:screening", name="screening")
app.command("artjury_loadtest.saves:saves", name="saves")
app.command("artjury_loadtest.faultrun:faultrun", name="faultrun")
app.command("artjury_loadtest.drills.command:drill", name="drill")
app.command("artjury_loadtest.replay.record:record", name="record")
app.command("artjury_loadtest.replay.command:replay", name="replay")
app.command("artjury_loadtest.standin.command:standin", name="standin")


def main() -> None:
    run(app)
