"""The stand-in server, with settable latency, quota and faults."""

import asyncio
import random
import time
from collections import Counter, deque
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from aiohttp import web

from artjury_loadtest.standin.dialects import DIALECTS, Dialect, Json
from artjury_loadtest.standin.faults import PASSING, Fault, answer


class Asked(NamedTuple):
    prompt: str
    picture: str
    body: Json
    key: str


def at_random(share: float, faults: Sequence[Fault] = PASSING) -> Callable[[Asked], Fault | None]:
    dice = random.Random(0)
    return lambda _: dice.choice(faults) if dice.random() < share else None


@dataclass
class StandIn:
    """Any field may be changed while it serves."""

    latency: float = 0
    quota: int | None = None
    """Calls in any `window` seconds."""
    window: float = 60
    choose_fault: Callable[[Asked], Fault | None] = field(default_factory=lambda: at_random(0))
    counts: Counter[str] = field(default_factory=Counter)
    """Calls by outcome: `ok`, `over_quota` or the fault."""
    url: str = ""
    _admitted: deque[float] = field(default_factory=deque)

    @asynccontextmanager
    async def serving(self, port: int = 0, host: str = "127.0.0.1") -> AsyncIterator["StandIn"]:
        app = web.Application(client_max_size=2**25)
        app.router.add_get("/counts", self._show_counts)
        for dialect in DIALECTS.values():
            app.router.add_post(dialect.route, partial(self._handle, dialect))
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        await runner.setup()
        try:
            await web.TCPSite(runner, host, port).start()
            self.url = f"http://{host}:{runner.addresses[0][1]}"
            yield self
        finally:
            await runner.cleanup()

    async def _show_counts(self, _: web.Request) -> web.Response:
        return web.json_response(self.counts)

    async def _handle(self, dialect: Dialect, request: web.Request) -> web.StreamResponse:
        key = request.headers.get("x-goog-api-key") or request.headers.get("Authorization", "")
        try:
            body = await request.json()
            asked = Asked(*dialect.read(body), body, key.removeprefix("Bearer "))
        except (LookupError, TypeError, ValueError, AttributeError):
            return dialect.error(400, "invalid_request_error", "Send a prompt and a JPEG.", 0)
        if wait := self._over_quota():
            self.counts["over_quota"] += 1
            return dialect.error(*dialect.errors[Fault.THROTTLED], wait)
        fault = self.choose_fault(asked)
        self.counts[fault or "ok"] += 1
        if fault in dialect.errors:
            status, code, message = dialect.errors[fault]
            return dialect.error(status, code, message.replace("KEY_SENT", asked.key), 0)
        await asyncio.sleep(self.latency)
        if fault == Fault.HTML:
            return web.Response(text="<html><h1>Sign in</h1></html>", content_type="text/html")
        if fault == Fault.DROPPED:
            return await _broken_off(request)
        text = answer(asked.prompt, asked.picture, fault)
        return web.json_response(dialect.answer(text, fault, body))

    def _over_quota(self) -> float:
        """Seconds until there is room, or 0 if this call has been given it."""
        if self.quota is None:
            return 0
        now = time.monotonic()
        while self._admitted and self._admitted[0] + self.window <= now:
            self._admitted.popleft()
        if len(self._admitted) < self.quota:
            self._admitted.append(now)
            return 0
        return self._admitted[0] + self.window - now if self._admitted else self.window


async def _broken_off(request: web.Request) -> web.StreamResponse:
    response = web.StreamResponse(headers={"Content-Length": "1000"})
    response.force_close()
    await response.prepare(request)
    await response.write(b'{"model": ')
    return response
