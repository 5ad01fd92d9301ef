"""The `artjury` command."""

import atexit
import gc
import os
import sys
from collections.abc import Callable
from typing import NoReturn

from cyclopts import App

from artjury_contracts.failures import BadItem, ServiceDown

app = App(
    name="artjury",
    help="Evaluate paintings and drawings.",
    backend="asyncio",
    suppress_keyboard_interrupt=False,
)
app.command("artjury.cli.evaluate:evaluate", name="evaluate")
app.command("artjury.cli.serve:serve", name="serve")
app.command("artjury.cli.export:export", name="export")
app.command("artjury.cli.feedback:feedback", name="feedback")
app.command("artjury.cli.marks:app", name="marks")
app.command("artjury.cli.worker:worker", name="worker")
app.command("artjury.cli.submit:submit", name="submit")
app.command("artjury.cli.rescore:rescore", name="rescore")
app.command("artjury.cli.spending:spending", name="spending")
app.command("artjury.cli.dead_letters:app", name="dead-letters")
app.command("artjury.cli.train:app", name="train")
app.command("artjury.cli.study:app", name="study")


def main() -> None:
    atexit.register(gc.freeze)  # Or Python walks all of PyTorch's objects as it exits.
    run(app)


def run(command: Callable[[], object]) -> None:
    """Expected failures end in a plain message and exit status 2."""
    try:
        command()
    except* KeyboardInterrupt:
        _leave(130, "Stopped. What was finished is kept.")
    except* BrokenPipeError:
        os._exit(141)
    except* (ServiceDown, BadItem) as group:
        _leave(2, str(_first(group)))


def _first(error: BaseException) -> BaseException:
    return _first(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error


def _leave(status: int, message: str) -> NoReturn:
    """All is stored by now. A usual exit would wait for a model to finish its batch or download."""
    sys.stdout.flush()
    print(message, file=sys.stderr, flush=True)
    os._exit(status)
