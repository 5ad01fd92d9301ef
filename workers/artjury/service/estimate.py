"""What a run would ask of a hosted LVLM, worked out with no model and no call."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from artjury.aeki.compiler import Compiler
from artjury.lvlm.critic import critique_key
from artjury.lvlm.hosted.critic import identity
from artjury.lvlm.hosted.providers import PROVIDERS
from artjury.lvlm.hosted.wire import FLEX_DISCOUNT
from artjury.pictures.rendition import render
from artjury.sources.addresses import rendition_at, without_secrets
from artjury.sources.places import is_address
from artjury.stages.guide import readership_of
from artjury.stages.resources import Resources
from artjury.storage.collections import read_collections
from artjury.storage.listing import Query
from artjury_contracts.evaluation import Evaluation, StyleAnchor
from artjury_contracts.failures import BadItem
from artjury_contracts.messages import Instruction, Readership
from artjury_contracts.styles import Style
from artjury_contracts.upload import Upload

_PAGE = 200
_GUESSED_INPUT, _GUESSED_OUTPUT = 1400, 400
"""Tokens of a call: an 800 px picture with the instruction, and one paragraph."""


class Estimate(NamedTuple):
    works: int
    unreadable: int
    cached: int
    """Works whose picture has been answered for, or comes earlier in the run."""
    calls: int
    input_tokens: int
    output_tokens: int
    cost: float | None
    """None where no prices are set."""
    flex: bool
    measured_on: int
    """How many earlier critiques give the tokens of a call. With none, they are guessed."""


async def estimate(resources: Resources, uploads: Sequence[Upload]) -> Estimate:
    """For a hosted provider. A picture that was critiqued before is taken to keep its style."""
    lvlm = resources.settings.lvlm
    questions = [
        question
        for start in range(0, len(uploads), _PAGE)
        for question in await _questions(resources, uploads[start : start + _PAGE])
    ]
    unanswered = {question for question in questions if not question.answered}
    anchors = resources.settings.aeki.anchor == "lvlm"
    calls = sum(2 if anchors and not question.style else 1 for question in unanswered)
    earlier = [
        work.aeki.call
        for work in await resources.store.find(Query(status="complete", limit=_PAGE))
        if work.aeki and work.aeki.provider == lvlm.provider and work.aeki.call.input_tokens
    ]
    sent = round(calls * fmean([call.input_tokens for call in earlier] or [_GUESSED_INPUT]))
    written = round(calls * fmean([call.output_tokens for call in earlier] or [_GUESSED_OUTPUT]))
    backfill = all(upload.lane == "backfill" for upload in uploads)
    flex = backfill and lvlm.flex and PROVIDERS[lvlm.provider].has_flex
    cost = lvlm.price(sent, written)
    return Estimate(
        works=len(uploads),
        unreadable=len(uploads) - len(questions),
        cached=len(questions) - len(unanswered),
        calls=calls,
        input_tokens=sent,
        output_tokens=written,
        cost=cost and cost * (FLEX_DISCOUNT if flex else 1),
        flex=flex,
        measured_on=len(earlier),
    )


class _Question(NamedTuple):
    picture: str
    """The rendition's hash, or the address of a picture that has not been fetched."""
    style: Style | None
    readership: Readership
    answered: bool


async def _questions(resources: Resources, uploads: Sequence[Upload]) -> list[_Question]:
    store, lvlm = resources.store, resources.settings.lvlm
    compiler, model = Compiler(resources.settings.aeki), identity(lvlm)

    @cache
    def instruction(style: Style | None, readership: Readership) -> Instruction:
        anchor = StyleAnchor(label=style, confidence=1, uncertain=style is None)
        return compiler.compile(anchor, readership)

    stored = await store.evaluations([upload.id for upload in uploads])
    collections = await read_collections(store, {upload.collection for upload in uploads})
    pictures = await asyncio.gather(*(_picture(one, stored.get(one.id)) for one in uploads))
    asked = []
    for upload, picture in zip(uploads, pictures, strict=True):
        if picture:
            readers = readership_of(upload, collections[upload.collection])
            keys = {
                critique_key(picture, instruction(style, readers), lvlm.provider, model)
                for style in ([upload.style] if upload.style else [None, *Style])
            }
            asked.append((picture, upload.style, readers, keys))
    notes = await store.read_notes([key for *_, keys in asked for key in keys])
    known = {key for key, note in notes.items() if note.value["state"] in ("answered", "refused")}
    return [
        _Question(picture, style, readers, bool(keys & known))
        for picture, style, readers, keys in asked
    ]


async def _picture(upload: Upload, stored: Evaluation | None) -> str | None:
    """Nothing is downloaded: an address is taken to hold what it held before."""
    if upload.problem:
        return None
    if image := rendition_at(upload.image):
        return image.sha256
    remote = is_address(upload.image)
    if stored and stored.image:
        same_place = remote and stored.source == without_secrets(upload.image)
        if same_place or (upload.digest and upload.digest == stored.digest):
            return stored.image.sha256
    if remote:
        return upload.image
    with suppress(BadItem):
        return (await asyncio.to_thread(render, Path(upload.image))).image.sha256
    return None
