"""Renders the pages, within the organiser's navigation or without it."""

from datetime import UTC, datetime
from typing import Any
from urllib.parse import urlencode

from aiohttp import web
from jinja2 import ChoiceLoader, PackageLoader

from artjury.display import captions
from artjury.exports.page import TEMPLATES
from artjury.web.requests import SERVICE, in_path
from artjury_contracts.upload import sent_at

TABS = {
    "works": ("Works", "/"),
    "flags": ("Flags", "/flags"),
    "jury": ("Jury", "/jury"),
    "settings": ("Settings", "/settings"),
}
"""Each is a page of one collection."""

_PAGES = TEMPLATES.overlay(
    loader=ChoiceLoader([PackageLoader("artjury.web"), PackageLoader("artjury.exports")])
)


def address(path: str, **parameters: object) -> str:
    """Parameters without a value are left out, and a list repeats its name."""
    given = {name: value for name, value in parameters.items() if value not in (None, "", ())}
    return f"{path}?{urlencode(given, doseq=True)}".removesuffix("?")


_PAGES.globals.update(in_path=in_path, address=address, tabs=TABS)
_PAGES.filters.update(
    title_column=captions.title_column,
    artist_column=captions.artist_column,
    attributes_basis=captions.attributes_basis,
    day_of=lambda sending: f"{datetime.fromtimestamp(sent_at(sending), UTC):%d %B %Y}".lstrip("0"),
)


def render(name: str, status: int = 200, **values: Any) -> web.Response:
    html = _PAGES.get_template(name).render(**values)
    return web.Response(text=html, status=status, content_type="text/html")


async def page(request: web.Request, name: str, tab: str = "", **values: Any) -> web.Response:
    """A page of the organiser's."""
    values.setdefault("collection", request.query.get("collection") or None)
    collections = await request.app[SERVICE].browser.collections()
    return render(name, collections=collections, tab=tab, **values)
