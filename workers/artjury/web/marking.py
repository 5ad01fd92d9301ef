"""The marking page and what it calls: for a juror by their link, and for the organiser."""

from collections.abc import Awaitable, Callable

from aiohttp import web

from artjury.service.jurors import Juror, juror_with
from artjury.service.marking import Answer, Marking
from artjury.service.marks import LONGEST_COMMENT, ORGANISER
from artjury.web.guard import checks_own_access
from artjury.web.pages import address, render
from artjury.web.requests import SERVICE, body_of, collection_name, in_path
from artjury.web.responses import as_json
from artjury_contracts.failures import BadItem, ServiceDown

Handler = Callable[[web.Request, Juror], Awaitable[web.Response]]

_PICTURE = "{picture:[0-9a-f]{64}}"
_NO_LINK = "This link is not valid, or no longer. Ask the organiser for a new one."

routes = web.RouteTableDef()


def _route(method: str, path: str) -> Callable[[Handler], Handler]:
    """Serves a handler twice: behind a juror's secret, and behind the organiser's token."""

    def register(handler: Handler) -> Handler:
        @routes.route(method, "/juror/{secret}" + path)
        @checks_own_access
        async def for_juror(request: web.Request) -> web.Response:
            try:
                juror = await juror_with(request.app[SERVICE].store, request.match_info["secret"])
                return await handler(request, juror) if juror else _refusal(path, 404, _NO_LINK)
            except BadItem as error:
                return _refusal(path, 400, str(error))
            except (ServiceDown, OSError):
                # The cause names the organiser's files and hosts.
                return _refusal(path, 503, "The server cannot reach its store. Try again soon.")

        @routes.route(method, "/jury/marking/{collection:[^/]+}" + path)
        async def for_organiser(request: web.Request) -> web.Response:
            try:
                return await handler(request, Juror(collection_name(request), ORGANISER))
            except BadItem as error:
                return _refusal(path, 400, str(error))

        return handler

    return register


def _refusal(path: str, status: int, cause: str) -> web.Response:
    if path:
        return web.json_response({"error": cause}, status=status)
    return render("marking_refused.html", status, cause=cause)


@_route("GET", "")
async def show(request: web.Request, juror: Juror) -> web.Response:
    if secret := request.match_info.get("secret"):
        api, way_back = f"/juror/{secret}", None
    else:
        api = f"/jury/marking/{in_path(juror.collection)}"
        way_back = address("/jury", collection=juror.collection)
    return render("marking.html", api=api, way_back=way_back, longest_comment=LONGEST_COMMENT)


@_route("GET", "/turn")
async def turn(request: web.Request, juror: Juror) -> web.Response:
    return as_json(await (await _marking(request, juror)).turn())


@_route("GET", f"/pictures/{_PICTURE}")
async def picture(request: web.Request, juror: Juror) -> web.Response:
    sha256 = request.match_info["picture"]
    if sha256 not in (await _marking(request, juror)).pictures:
        return web.json_response({"error": "There is no such picture."}, status=404)
    jpeg = await request.app[SERVICE].images.rendition(sha256)
    return web.Response(body=jpeg, content_type="image/jpeg")


@_route("PUT", f"/marks/{_PICTURE}")
async def give(request: web.Request, juror: Juror) -> web.Response:
    answer = await body_of(request, Answer)
    await (await _marking(request, juror)).give(request.match_info["picture"], answer)
    return web.Response(status=204)


@_route("DELETE", f"/marks/{_PICTURE}")
async def undo(request: web.Request, juror: Juror) -> web.Response:
    return as_json(await (await _marking(request, juror)).undo(request.match_info["picture"]))


async def _marking(request: web.Request, juror: Juror) -> Marking:
    return await Marking.of(request.app[SERVICE].juries, juror)
