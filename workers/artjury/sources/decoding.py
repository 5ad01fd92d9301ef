"""Decodes originals so that one which kills its process, for memory say, fails alone.

A file on disk marks each picture while it is decoded, and so outlives a process that dies of it.
A picture that is found marked, or is large, is decoded in a child process, one at a time.
"""

import asyncio
import hashlib
import os
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from weakref import WeakValueDictionary

import structlog

from artjury.pictures.rendition import Rendition, is_large, render
from artjury.runtime.lanes import PrioritySlots
from artjury.runtime.slots import step_aside
from artjury.runtime.waits import waiting
from artjury_contracts.failures import BadItem, TryFailed
from artjury_contracts.upload import Upload

MOST_DEATHS = 3
_THREADS = min(os.cpu_count() or 1, 8)
_POOL = ThreadPoolExecutor(_THREADS, thread_name_prefix="intake")
_SMALL_FILE = 2**14
"""Reading the header of so small a file twice would cost as much as decoding it."""

log = structlog.get_logger()


class Decoder:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        # Twice the threads, so that none idles while the event loop hands out the next picture.
        self._threads = PrioritySlots(2 * _THREADS)
        self._child = PrioritySlots(1)
        self._marking = WeakValueDictionary[str, asyncio.Lock]()
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            log.error("a picture that kills this process cannot be noted", cause=str(error))

    async def render(self, upload: Upload, original: Path) -> Rendition:
        mark = self._folder / hashlib.sha256(f"{upload.id}\n{upload.image}".encode()).hexdigest()
        # Two sendings of one picture take turns, or each would take the other's mark for a death.
        async with self._marking.setdefault(mark.name, asyncio.Lock()):
            async with self._threads:
                rendition = await asyncio.wrap_future(_POOL.submit(_render_if_safe, original, mark))
            return rendition or await self._render_apart(original, mark)

    async def _render_apart(self, original: Path, mark: Path) -> Rendition:
        with waiting("decoding very large pictures, one at a time"):
            step_aside()
            async with self._child:
                try:
                    return await _render_in_children(original, mark)
                finally:
                    _remove(mark)


async def _render_in_children(original: Path, mark: Path) -> Rendition:
    for deaths in range(_size(mark), MOST_DEATHS):
        if deaths:
            log.warning("a process died while it decoded this picture", times=deaths)
        _add_to(mark)
        if isinstance(result := await _run_child(original), BadItem):
            raise result
        if result:
            return result
    raise BadItem(
        f"decoding it killed a process {MOST_DEATHS} times. It may need more memory than there is"
    )


def _render_if_safe(original: Path, mark: Path) -> Rendition | None:
    if _size(mark) or (_size(original) > _SMALL_FILE and is_large(original)):
        return None
    _add_to(mark)
    try:
        return render(original)
    finally:
        _remove(mark)


async def _run_child(original: Path) -> Rendition | BadItem | None:
    """None if it died."""
    child = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", "artjury.sources.decode_one", original),
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.PIPE,
        start_new_session=True,  # Ctrl-C is for the parent, which may want this finished.
    )
    try:
        output, errors = await child.communicate()
    finally:
        if child.returncode is None:
            child.kill()
    if child.returncode == 1:
        last_line = errors.decode(errors="replace").strip().rpartition("\n")[2]
        raise TryFailed(f"the process that decodes it failed: {last_line}")
    return None if child.returncode else pickle.loads(output)


def _size(file: Path) -> int:
    try:
        return file.stat().st_size
    except OSError:
        return 0


def _add_to(mark: Path) -> None:
    with suppress(OSError), mark.open("ab", buffering=0) as file:
        file.write(b"x")


def _remove(mark: Path) -> None:
    with suppress(OSError):
        mark.unlink()
