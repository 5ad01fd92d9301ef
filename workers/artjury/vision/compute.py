"""The process's one model thread. Models take turns on it, so each may use every core."""

import asyncio
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Any, TypeVar, TypeVarTuple

Arguments = TypeVarTuple("Arguments")
Result = TypeVar("Result")

_here = threading.local()
_MODEL_THREAD = ThreadPoolExecutor(1, "model", partial(setattr, _here, "is_model_thread", True))
_waiting: deque[tuple[Callable[[], Any], Future[Any]]] = deque()


async def run_model(function: Callable[[*Arguments], Result], *args: *Arguments) -> Result:
    """Run a blocking load or inference off the event loop."""
    future: Future[Result] = Future()
    _waiting.append((partial(function, *args), future))
    _MODEL_THREAD.submit(give_way)
    return await asyncio.wrap_future(future)


async def run_in_background(function: Callable[[*Arguments], Result], *args: *Arguments) -> Result:
    """As `run_model`, but behind all of its calls. A long job calls `give_way` between steps."""

    def job() -> Result:
        give_way()
        return function(*args)

    return await asyncio.wrap_future(_MODEL_THREAD.submit(job))


def give_way() -> None:
    """Run the calls that wait in `run_model`. Off the model thread, this does nothing."""
    while _waiting and hasattr(_here, "is_model_thread"):
        call, future = _waiting.popleft()
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(call())
            except BaseException as error:
                future.set_exception(error)
