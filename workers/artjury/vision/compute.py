"""The process's one model thread. Models take turns on it, so each may use every core."""

import asyncio
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Any, NamedTuple, TypeVar, TypeVarTuple

from artjury.runtime.lanes import LANE, LANES
from artjury_contracts.upload import Lane

Arguments = TypeVarTuple("Arguments")
Result = TypeVar("Result")


class _Rank(NamedTuple):
    lane: Lane
    long: bool


_RANKS = [_Rank(lane, long) for lane in LANES for long in (False, True)]
"""In order of priority."""

_here = threading.local()
_MODEL_THREAD = ThreadPoolExecutor(1, "model")
_waiting: dict[_Rank, deque[tuple[Callable[[], Any], Future[Any]]]] = {r: deque() for r in _RANKS}


async def run_model(function: Callable[[*Arguments], Result], *args: *Arguments) -> Result:
    """Run a blocking load or inference off the event loop. Live work goes first."""
    return await _run(partial(function, *args), long=False)


async def run_in_background(function: Callable[[*Arguments], Result], *args: *Arguments) -> Result:
    """As `run_model`, but behind it in this lane. A long job calls `give_way` between steps."""
    return await _run(partial(function, *args), long=True)


def give_way() -> None:
    """Run the `run_model` calls that outrank this job. Off the model thread, it does nothing."""
    ahead = [rank for rank in _RANKS[: getattr(_here, "place", 0)] if not rank.long]
    while _run_first_of(ahead):
        pass


async def _run(call: Callable[[], Result], *, long: bool) -> Result:
    future: Future[Result] = Future()
    _waiting[_Rank(LANE.get(), long)].append((call, future))
    _MODEL_THREAD.submit(_run_first_of, _RANKS)
    return await asyncio.wrap_future(future)


def _run_first_of(ranks: list[_Rank]) -> bool:
    if not (rank := next((rank for rank in ranks if _waiting[rank]), None)):
        return False
    call, future = _waiting[rank].popleft()
    outer, _here.place = getattr(_here, "place", 0), _RANKS.index(rank)
    if future.set_running_or_notify_cancel():
        try:
            future.set_result(call())
        except BaseException as error:
            future.set_exception(error)
    _here.place = outer
    return True
