"""`artjury serve`."""

import asyncio
import os
import sys
from typing import TYPE_CHECKING

from artjury.settings.lvlm import ProviderName

if TYPE_CHECKING:
    from artjury.settings.load import Settings


def serve(
    *, host: str | None = None, port: int | None = None, lvlm: ProviderName | None = None
) -> None:
    """Serve the gallery and the HTTP API. The models run here, unless Kafka is configured.

    Parameters
    ----------
    host
        Unset, 127.0.0.1. Any address but loopback needs ARTJURY_WEB__TOKEN.
    port
        Unset, 8000. 0 takes any that is free.
    lvlm
        Who writes the critiques. With `local` and `none`, no picture leaves this machine.
    """
    from artjury.runtime.logs import configure_logs
    from artjury.settings.load import load_settings
    from artjury.web.guard import check_exposure

    settings = load_settings(web={"host": host, "port": port}, lvlm={"provider": lvlm})
    check_exposure(settings.web)
    configure_logs(settings.log_format)
    asyncio.run(_serve(settings))


async def _serve(settings: "Settings") -> None:
    from artjury.runtime.worker import told_to_stop
    from artjury.service.service import open_service
    from artjury.web.app import listening

    async with open_service(settings) as service, listening(service) as url:
        print(f"The gallery is at {url}", flush=True)
        await told_to_stop()
        print("Stopping. Unfinished works continue at the next start.", file=sys.stderr)
    # All is stored. A usual exit would wait for a model to finish its batch or download.
    os._exit(0)
