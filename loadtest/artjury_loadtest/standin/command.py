"""`artjury-loadtest standin`."""

import asyncio
from typing import Annotated

from cyclopts import Parameter
from cyclopts.validators import Number

from artjury_contracts.failures import Misconfigured
from artjury_loadtest.standin.faults import PASSING, Fault
from artjury_loadtest.standin.server import StandIn, at_random


async def standin(
    *,
    port: Annotated[int, Parameter(validator=Number(gte=0, lte=65535))] = 8089,
    host: str = "127.0.0.1",
    latency: Annotated[float, Parameter(validator=Number(gte=0))] = 1,
    quota: Annotated[int | None, Parameter(validator=Number(gte=0))] = None,
    window: Annotated[float, Parameter(validator=Number(gt=0))] = 60,
    faults: Annotated[float, Parameter(validator=Number(gte=0, lte=1))] = 0,
    fault: Annotated[list[Fault] | None, Parameter(negative=())] = None,
) -> None:
    """Serve a stand-in LVLM that costs nothing, in the formats of all four providers.

    Parameters
    ----------
    port
        0 takes a free one.
    host
        The address to listen on.
    latency
        Seconds for an answer.
    quota
        Calls allowed in any window. The rest are answered 429.
    window
        Seconds that the quota covers.
    faults
        The share of replies that are faulty, from 0 to 1.
    fault
        A kind of fault to draw from; may be repeated. Unset, every passing kind.
    """
    server = StandIn(latency, quota, window, at_random(faults, fault or PASSING))
    try:
        async with server.serving(port, host):
            print(f"ARTJURY_LVLM__BASE_URL={server.url}", flush=True)
            await asyncio.Event().wait()
    except OSError as error:
        raise Misconfigured(f"Cannot listen on {host}:{port}: {error.strerror}") from None
