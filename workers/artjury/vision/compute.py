"""The process's one model thread. Models take turns on it, so each may use every core."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar, TypeVarTuple

Arguments = TypeVarTuple("Arguments")
Result = TypeVar("Result")

_MODEL_THREAD = ThreadPoolExecutor(1, thread_name_prefix="model")


async def run_model(function: Callable[[*Arguments], Result], *args: *Arguments) -> Result:
    """Run a blocking load or inference off the event loop."""
    return await asyncio.get_running_loop().run_in_executor(_MODEL_THREAD, function, *args)
