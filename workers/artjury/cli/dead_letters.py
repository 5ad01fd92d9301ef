"""`artjury dead-letters`."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from cyclopts import App

from artjury.cli.options import Flag
from artjury.display.terminal import printable
from artjury.runtime.transport import Transport

app = App(name="dead-letters", help="See, or try again, what the stages gave up on.")


@app.command(name="list")
async def list_letters(*, json: Flag = False) -> None:
    """Show the dead letters that have not been replayed: id, stage, kind and cause.

    Parameters
    ----------
    json
        Print each one whole, with the original bytes in base64.
    """
    from artjury.runtime.dead_letters import waiting

    async with _transport() as transport:
        async for letter in waiting(transport):
            fields = (letter.id or "-", letter.error.stage, letter.error.kind, letter.error.cause)
            print(letter.model_dump_json() if json else "\t".join(map(printable, fields)))


@app.command
async def replay() -> None:
    """Send each one back to its stage. Success repairs its evaluation; failure lists it again."""
    from artjury.runtime import dead_letters

    async with _transport() as transport:
        print(f"Replayed {await dead_letters.replay(transport)}.")


@asynccontextmanager
async def _transport() -> AsyncIterator[Transport]:
    from artjury.runtime.logs import configure_logs
    from artjury.service.service import open_service
    from artjury.settings.load import load_settings

    settings = load_settings()
    configure_logs(settings.log_format)
    async with open_service(settings, run_stages=False) as service:
        yield service.transport
