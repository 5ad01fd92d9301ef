"""`artjury-loadtest drill`."""

from typing import Literal

from artjury.cli.options import Flag
from artjury.display.table import print_table
from artjury_loadtest.drills.fixture import DrillFixture
from artjury_loadtest.drills.fleet import capacity, rebalance, scaling, soak
from artjury_loadtest.drills.provider import faults, quota
from artjury_loadtest.fleet import own_servers
from artjury_loadtest.standin.server import StandIn

DRILLS = {each.__name__: each for each in (faults, quota, scaling, rebalance, capacity, soak)}


async def drill(
    name: Literal["faults", "quota", "scaling", "rebalance", "capacity", "soak"],
    /,
    *,
    real_models: Flag = False,
) -> int:
    """Run an experiment on a Kafka, a MongoDB, workers and a stand-in LVLM of its own.

    Parameters
    ----------
    name
        The docs on providers and on load testing describe each.
    real_models
        Run the real style and score models, and not ones that cost nothing.
    """
    with own_servers() as (fleet, _, mongo):
        async with StandIn().serving() as standin:
            figures = await DRILLS[name](DrillFixture(fleet, standin, mongo, real_models))
    rows = [(name, f"{x:.4g}", "" if good else "MISSED") for name, (x, good) in figures.items()]
    print_table(["Figure", "Value", ""], rows)
    return int(not all(good for _, good in figures.values()))
