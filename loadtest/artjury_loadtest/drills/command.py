"""`artjury-loadtest drill`."""

from typing import Literal

from artjury.cli.options import Flag
from artjury.display.table import print_table
from artjury_loadtest.drills.fixture import DrillFixture
from artjury_loadtest.drills.fleet import capacity, rebalance, scaling, soak
from artjury_loadtest.drills.lanes import lanes
from artjury_loadtest.drills.provider import faults, quota
from artjury_loadtest.fleet import own_servers
from artjury_loadtest.standin.server import StandIn

_ALL = (lanes, faults, quota, scaling, rebalance, capacity, soak)
DRILLS = {each.__name__: each for each in _ALL}


async def drill(
    name: Literal["lanes", "faults", "quota", "scaling", "rebalance", "capacity", "soak"],
    /,
    *,
    real_models: Flag = False,
    uploads: int | None = None,
) -> int:
    """Run an experiment on a Kafka, a MongoDB, workers and a stand-in LVLM of its own.

    Parameters
    ----------
    name
        The docs on providers and on load testing describe each.
    real_models
        Run the real style and score models, and not ones that cost nothing.
    uploads
        The size of the backfill in `lanes`. Unset, 20,000, or 240 with real models.
    """
    with own_servers() as (fleet, _, mongo):
        async with StandIn().serving() as standin:
            fixture = DrillFixture(fleet, standin, mongo, real_models, uploads)
            figures = await DRILLS[name](fixture)
    rows = [(name, f"{x:.4g}", "" if good else "MISSED") for name, (x, good) in figures.items()]
    print_table(["Figure", "Value", ""], rows)
    return int(not all(good for _, good in figures.values()))
