"""Changing a note that other processes may be changing too."""

from collections.abc import Callable
from typing import Any

from artjury.storage.store import Note, Store

Value = dict[str, Any]


async def change_note(
    store: Store, key: str, change: Callable[[Value], Value], group: str | None = None
) -> None:
    """An absent note is empty. `change` is called again if another writer came first."""
    while True:
        note = (await store.read_notes([key])).get(key) or Note(key, {})
        if not await store.swap_notes([Note(key, change(note.value), note.revision, group)]):
            return
