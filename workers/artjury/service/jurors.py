"""Who may mark a collection, which of its works, and in what order."""

import hashlib
import secrets
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel, Field

from artjury.service.marks import juror_key
from artjury.service.notes import change_note
from artjury.storage.store import Note, Store
from artjury_contracts.upload import Id

Order = Literal["shuffled", "suggested"]

_LINK = "juror/"


class Juror(NamedTuple):
    collection: str
    name: str


class Round(BaseModel, extra="forbid"):
    """What the jurors are shown. A field that is left out stays as it is."""

    ids: list[Id] | None = Field(default=None, description="Only these works. Null is all.")
    order: Order = Field(default="shuffled", description="`suggested` is that of `marks next`.")


async def invite(store: Store, juror: Juror) -> str:
    """The secret of a new link, which ends the juror's earlier one. Only its hash is stored."""
    secret = secrets.token_urlsafe(24)
    await revoke(store, juror)
    await store.swap_notes([Note(_link(secret), juror._asdict(), group=_group(juror.collection))])
    return secret


async def revoke(store: Store, juror: Juror) -> bool:
    """Their marks stay. False if they had no link."""
    links = await _links(store, juror.collection)
    theirs = [key for key, name in links.items() if juror_key(name) == juror_key(juror.name)]
    await store.delete_notes(theirs)
    return bool(theirs)


async def invited(store: Store, collection: str) -> list[str]:
    return list((await _links(store, collection)).values())


async def juror_with(store: Store, secret: str) -> Juror | None:
    note = (await store.read_notes([_link(secret)])).get(_link(secret))
    return Juror(**note.value) if note else None


async def read_round(store: Store, collection: str) -> Round:
    key = f"round/{collection}"
    note = (await store.read_notes([key])).get(key)
    return Round.model_validate(note.value if note else {})


async def change_round(store: Store, collection: str, change: Round) -> None:
    def changed(stored: dict[str, Any]) -> dict[str, Any]:
        return stored | change.model_dump(exclude_unset=True)

    await change_note(store, f"round/{collection}", changed, _group(collection))


async def _links(store: Store, collection: str) -> dict[str, str]:
    notes = await store.list_notes(_group(collection))
    return {note.key: note.value["name"] for note in notes if note.key.startswith(_LINK)}


def _link(secret: str) -> str:
    return _LINK + hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def _group(collection: str) -> str:
    return f"jury/{collection}"
