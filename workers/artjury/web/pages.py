"""Renders the pages, within the organiser's navigation or without it."""

from typing import Any
from urllib.parse import urlencode

from aiohttp import web
from jinja2 import ChoiceLoader, PackageLoader

from artjury.exports.page import TEMPLATES
from artjury.web.requests import in_path

TABS = {"works": ("Works", "/")}
"""Each is a page of one collection."""

_PAGES = TEMPLATES.overlay(
    loader=ChoiceLoader([PackageLoader("artjury.web"), PackageLoader("artjury.exports")])
)


def address(path: str, **parameters: object) -> str:
    """Parameters without a value are left out, and a list repeats its name."""
    given = {name: value for name, value in parameters.items() if value}
    return f"{path}?{urlencode(given, doseq=True)}".removesuffix("?")


_PAGES.globals.update(in_path=in_path, address=address, tabs=TABS)


def render(name: str, status: int = 200, **values: Any) -> web.Response:
    html = _PAGES.get_template(name).render(**values)
    return web.Response(text=html, status=status, content_type="text/html")


async def page(request: web.Request, name: str, tab: str = "", **values: Any) -> web.Response:
    """A page of the organiser's."""
    around = {"collection": request.query.get("collection") or None, "collections": [], "tab": tab}
    return render(name, **around | values)
