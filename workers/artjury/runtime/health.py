"""`/metrics`, `/healthz` and `/readyz`."""

import errno
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

import structlog
from aiohttp import web
from prometheus_client.aiohttp import make_aiohttp_handler

from artjury.runtime.metrics import REGISTRY
from artjury.settings.runtime import WorkerSettings
from artjury_contracts.failures import Misconfigured

_PORTS = range(9464, 9564)
log = structlog.get_logger()


def health_routes(alive: Callable[[], bool], ready: Callable[[], bool]) -> list[web.RouteDef]:
    def route(path: str, passes: Callable[[], bool]) -> web.RouteDef:
        async def answer(request: web.Request) -> web.Response:
            return web.Response(text="yes\n") if passes() else web.Response(status=503, text="no\n")

        return web.get(path, answer)

    metrics = web.get("/metrics", make_aiohttp_handler(REGISTRY))
    return [metrics, route("/healthz", alive), route("/readyz", ready)]


@asynccontextmanager
async def serving(routes: list[web.RouteDef], settings: WorkerSettings) -> AsyncIterator[None]:
    app = web.Application()
    app.add_routes(routes)
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
    await runner.setup()
    try:
        await _listen(runner, settings)
        log.info("serving metrics", port=runner.addresses[0][1])
        yield
    finally:
        await runner.cleanup()


async def _listen(runner: web.AppRunner, settings: WorkerSettings) -> None:
    ports = _PORTS if settings.port is None else [settings.port]
    for port in ports:
        try:
            return await web.TCPSite(runner, settings.host, port).start()
        except OSError as error:
            if error.errno != errno.EADDRINUSE or port == ports[-1]:
                raise Misconfigured(f"Metrics cannot be served: {error.strerror}") from None
    return None
