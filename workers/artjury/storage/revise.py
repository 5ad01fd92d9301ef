"""Changing works safely beside other writers."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from artjury.storage.store import Store
from artjury.storage.work import Work

_PAGE = 500


async def revise(store: Store, ids: Iterable[str], change: Callable[[Work], Work]) -> list[Work]:
    """Returns the works as they now are. `change` is called again for one that lost a race."""
    ids = list(dict.fromkeys(ids))
    done: dict[str, Work] = {}
    for start in range(0, len(ids), _PAGE):
        due = set(ids[start : start + _PAGE])
        while due:
            works = await store.works(due)
            changed = [new for old in works.values() if (new := change(old)) != old]
            due = await store.save(changed) if changed else set()
            done |= works | {new.id: replace(new, revision=new.revision + 1) for new in changed}
    return [done[id] for id in ids if id in done]
