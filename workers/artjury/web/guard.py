"""Who may use the app: this machine, or whoever has the token, and never another site's page."""

import hmac
from base64 import b64decode
from collections.abc import Callable
from ipaddress import ip_address
from typing import Any, TypeVar

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware
from pydantic import SecretStr

from artjury.settings.web import WebSettings
from artjury_contracts.failures import Misconfigured

_PROBES = ("/healthz", "/readyz")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; img-src 'self' data:; style-src 'self'; script-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    # What is deleted here must not live on in a browser.
    "Cache-Control": "no-store",
}
_OWN_ACCESS: set[object] = set()

Checking = TypeVar("Checking", bound=Callable[..., Any])


def checks_own_access(handler: Checking) -> Checking:
    """Marks a handler for outsiders, who have a secret of their own in place of the token."""
    _OWN_ACCESS.add(handler)
    return handler


def is_for_outsiders(request: web.Request) -> bool:
    """Goes by the route that matched, so no spelling of a path can borrow another's access."""
    route = request.match_info.route
    return route.handler in _OWN_ACCESS or isinstance(route.resource, web.StaticResource)


def check_exposure(settings: WebSettings) -> None:
    if not settings.token and not _is_loopback(settings.host):
        raise Misconfigured(
            f"Other machines can reach {settings.host or 'every address'}: "
            "set ARTJURY_WEB__TOKEN to a long random secret."
        )


def guard(token: SecretStr | None) -> Middleware:
    @web.middleware
    async def guarded(request: web.Request, handler: Handler) -> web.StreamResponse:
        if request.path in _PROBES:
            return await handler(request)
        if _is_from_another_site(request):
            raise web.HTTPForbidden(text="Pages on other sites may not use this server.")
        if token and not (is_for_outsiders(request) or _has_token(request, token)):
            raise web.HTTPUnauthorized(
                text="Send the token as a bearer token, or in a browser as the password.",
                headers={"WWW-Authenticate": 'Basic realm="artjury", charset="UTF-8"'},
            )
        # Any site can point a name of its own at 127.0.0.1, and would then count as this one.
        if not token and not _is_loopback(_host_name(request)):
            raise web.HTTPForbidden(text="Without a token, only localhost is served.")
        return await handler(request)

    return guarded


async def add_headers(request: web.Request, response: web.StreamResponse) -> None:
    for name, value in _HEADERS.items():
        response.headers.setdefault(name, value)


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def _host_name(request: web.Request) -> str:
    try:
        return request.url.host or ""
    except ValueError:
        return ""


def _is_from_another_site(request: web.Request) -> bool:
    """Following a link here is allowed: the other site never sees what it leads to."""
    if site := request.headers.get("Sec-Fetch-Site"):
        link = request.method == "GET" and request.headers.get("Sec-Fetch-Dest") == "document"
        if site != "none":
            return site != "same-origin" and not link
    origin = request.headers.get("Origin")
    return origin is not None and origin.partition("://")[2] != request.host


def _has_token(request: web.Request, token: SecretStr) -> bool:
    return hmac.compare_digest(_offered(request), token.get_secret_value().encode())


def _offered(request: web.Request) -> bytes:
    scheme, _, credential = request.headers.get("Authorization", "").partition(" ")
    try:
        if scheme.lower() == "basic":
            return b64decode(credential).partition(b":")[2]
        return credential.encode() if scheme.lower() == "bearer" else b""
    except ValueError:
        return b""
