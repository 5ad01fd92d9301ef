"""The API's routes that change and delete works."""

from aiohttp import web
from pydantic import BaseModel, Field

from artjury.service.feedback_edits import REMARKS, reworded
from artjury.web.openapi import described
from artjury.web.requests import SERVICE, body_of, work_of
from artjury.web.responses import as_json
from artjury.web.uploads import Accepted, accepted
from artjury_contracts.curation import Edit, Prose, Reason
from artjury_contracts.evaluation import Evaluation
from artjury_contracts.failures import BadItem
from artjury_contracts.styles import Style
from artjury_contracts.upload import Id, Metadata, Sha256

routes = web.RouteTableDef()


class Change(BaseModel, extra="forbid"):
    metadata: Metadata = Field(default={}, description="Columns to set. Null removes one.")
    ineligible: Reason | None = Field(default=None, description="Why. Null makes it eligible.")


class Correction(Change):
    """A field that is left out stays as it is."""

    style: Style | None = Field(default=None, description="Null lets the model choose again.")
    critique: Prose | None = Field(default=None, description="Null brings the model's back.")
    strength: Prose | None = Field(
        default=None, description="Null brings back the first strength and next step."
    )
    next_step: Prose | None = Field(default=None, description="Null leaves it out.")


class Many(BaseModel, extra="forbid"):
    ids: list[Id] = Field(min_length=1)


class ChangeToMany(Change, Many):
    """A field that is left out stays as it is."""


class Done(BaseModel):
    """The ids that there were. Others are ignored."""

    ids: list[Id]


class Restoring(BaseModel, extra="forbid"):
    sha256: Sha256 = Field(description="Of the earlier work's `image`.")


@routes.patch("/api/evaluations/{id:.+}")
@described(
    "Edit a work. A style evaluates it again",
    body=Correction,
    answers={200: Evaluation, 202: Accepted},
)
async def correct(request: web.Request) -> web.Response:
    correction = await body_of(request, Correction)
    service, work = request.app[SERVICE], await work_of(request)
    changes = correction.model_dump(exclude_unset=True, exclude={"style"})
    if changes.get("critique") and not work.aeki:
        raise BadItem("it has no critique to edit")
    if texts := {name: changes.pop(name) for name in REMARKS if name in changes}:
        changes["feedback"] = reworded(work, texts)
    restyled = "style" in correction.model_fields_set
    sending = await service.restyle(work, correction.style) if restyled else None
    if changes:
        await service.edit([work.id], Edit(**changes))
    return await accepted(request, work.id, sending) if sending else as_json(await work_of(request))


@routes.patch("/api/evaluations")
@described("Edit many works alike", body=ChangeToMany, answers={200: Done})
async def change_many(request: web.Request) -> web.Response:
    change = await body_of(request, ChangeToMany)
    edit = Edit(**change.model_dump(exclude_unset=True, exclude={"ids"}))
    works = await request.app[SERVICE].edit(change.ids, edit)
    return as_json(Done(ids=[work.id for work in works]))


@routes.post("/api/earlier/{id:.+}")
@described("Restore a replaced work", body=Restoring, answers={202: Accepted})
async def restore(request: web.Request) -> web.Response:
    wanted, work = await body_of(request, Restoring), await work_of(request)
    sending = await request.app[SERVICE].restore(work.id, wanted.sha256)
    return await accepted(request, work.id, sending)


@routes.delete("/api/evaluations/{id:.+}")
@described(
    "Delete a work, with its pictures, marks and cached answers",
    answers={204: "Deleted.", 202: "It will be deleted."},
)
async def delete(request: web.Request) -> web.Response:
    service, work = request.app[SERVICE], await work_of(request)
    done = await service.recorded(work.id, await service.delete(work))
    return web.Response(status=204 if done else 202)


@routes.post("/api/deletions")
@described("Delete many works", body=Many, answers={202: Done})
async def delete_many(request: web.Request) -> web.Response:
    service, many = request.app[SERVICE], await body_of(request, Many)
    works = list((await service.store.evaluations(many.ids)).values())
    if works:
        await service.recorded(works[-1].id, (await service.delete_all(works))[-1])
    return as_json(Done(ids=[work.id for work in works]), status=202)
