"""The app: the API and the gallery, behind one guard and one way of saying what went wrong."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from aiohttp import web
from aiohttp.typedefs import Handler
from pydantic import ValidationError
from yarl import URL

from artjury.runtime.health import health_routes
from artjury.runtime.traces import TRACE, trace_in
from artjury.service.listings import Listings
from artjury.service.service import Service
from artjury.web import (
    api,
    collection_routes,
    downloads,
    edits,
    flags,
    gallery,
    jury,
    marking,
    marks,
    similar,
    uploads,
)
from artjury.web.forms import MAX_BODY
from artjury.web.guard import add_headers, check_exposure, guard, is_for_outsiders
from artjury.web.openapi import document
from artjury.web.pages import render
from artjury.web.requests import LISTINGS, SERVICE
from artjury_contracts.failures import BadItem, Misconfigured, ServiceDown, describe

MODULES = [
    api,
    collection_routes,
    downloads,
    edits,
    uploads,
    jury,
    marking,
    marks,
    flags,
    similar,
    gallery,
]
"""Each has a table of `routes`."""

_PACKAGE = Path(__file__).parents[1]


def make_app(service: Service) -> web.Application:
    middlewares = [_traced, _explained, guard(service.resources.settings.web.token)]
    app = web.Application(middlewares=middlewares, client_max_size=MAX_BODY)
    app[SERVICE] = service
    app[LISTINGS] = Listings(service.store, service.browser, service.juries)
    app.cleanup_ctx.extend([_warming, similar.indexing])
    app.on_response_prepare.append(add_headers)
    app.add_routes(route for module in MODULES for route in module.routes)
    app.add_routes(health_routes(service.stages.alive, service.stages.ready))
    app.router.add_get("/api/openapi.json", _openapi)
    app.router.add_get("/openapi.json", _openapi)
    app.router.add_static("/static/shared", _PACKAGE / "exports/templates")
    app.router.add_static("/static", _PACKAGE / "web/static")
    return app


@asynccontextmanager
async def listening(service: Service) -> AsyncIterator[URL]:
    settings = service.resources.settings.web
    check_exposure(settings)
    runner = web.AppRunner(make_app(service), access_log=None, shutdown_timeout=5)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, settings.host, settings.port).start()
        except OSError as error:
            place = f"{settings.host}, port {settings.port}"
            raise Misconfigured(f"Cannot listen on {place}: {error.strerror}") from None
        yield URL.build(scheme="http", host=settings.host, port=runner.addresses[0][1])
    finally:
        await runner.cleanup()


async def _warming(app: web.Application) -> AsyncIterator[None]:
    warming = asyncio.create_task(app[SERVICE].browser.warm())
    yield
    warming.cancel()


async def _openapi(request: web.Request) -> web.Response:
    return web.json_response(document(request.app.router.routes()))


@web.middleware
async def _traced(request: web.Request, handler: Handler) -> web.StreamResponse:
    TRACE.set(trace_in(request.headers))
    return await handler(request)


@web.middleware
async def _explained(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except web.HTTPError as error:
        kept = {name: error.headers.get(name) for name in ("Allow", "WWW-Authenticate")}
        response = _failure(request, error.status, error.text or error.reason)
        response.headers.update({name: value for name, value in kept.items() if value})
        return response
    except (BadItem, ValidationError) as error:
        return _failure(request, 400, describe(error))
    except (ServiceDown, OSError) as error:
        return _failure(request, 503, describe(error))


def _failure(request: web.Request, status: int, cause: str) -> web.Response:
    if request.path.startswith("/api/"):
        return web.json_response({"error": cause}, status=status)
    return render("error.html", status, cause=cause, organiser=not is_for_outsiders(request))
