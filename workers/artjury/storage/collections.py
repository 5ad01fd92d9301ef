"""Collections are notes. One that uploads have only named has the defaults."""

from collections.abc import Iterable

from artjury.storage.store import Note, Store
from artjury_contracts.collection import Collection

_GROUP = "collections"


def _key(name: str) -> str:
    return f"collection/{name}"


async def read_collections(store: Store, names: Iterable[str]) -> dict[str, Collection]:
    keys = {name: _key(name) for name in names}
    notes = await store.read_notes(keys.values())
    return {
        name: Collection.model_validate(notes[key].value if key in notes else {"name": name})
        for name, key in keys.items()
    }


async def read_collection(store: Store, name: str) -> Collection:
    return (await read_collections(store, [name]))[name]


async def saved_collections(store: Store) -> list[Collection]:
    return [Collection.model_validate(note.value) for note in await store.list_notes(_GROUP)]


async def save_collection(store: Store, collection: Collection) -> None:
    key, value = _key(collection.name), collection.model_dump(mode="json")
    revision = 0
    while await store.swap_notes([Note(key, value, revision, _GROUP)]):
        revision = (await store.read_value(key)).revision


async def delete_collection(store: Store, name: str) -> None:
    """With its jurors."""
    jury = await store.list_notes(f"jury/{name}")
    await store.delete_notes([*(note.key for note in jury), _key(name)])
