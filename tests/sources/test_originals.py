import asyncio
import os
from contextlib import aclosing

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from artjury.settings.storage import IntakeSettings
from artjury.sources.addresses import is_public, without_secrets
from artjury.sources.originals import Originals
from artjury.storage.images import ImageStore
from artjury_contracts.failures import BadItem, Misconfigured, TryFailed
from artjury_contracts.upload import Upload


@pytest.fixture
def fetch(tmp_path):
    async def fetch(image, **settings):
        originals = Originals(IntakeSettings(**settings), ImageStore(str(tmp_path / "images")))
        async with aclosing(originals), originals.open(Upload(id="a", image=str(image))) as path:
            return path.read_bytes()

    return fetch


@pytest.fixture
def root(tmp_path):
    (root := tmp_path / "root").mkdir()
    (root / "é 1.jpg").write_bytes(b"inside")
    (tmp_path / "root-secret").write_bytes(b"outside")
    (root / "link").symlink_to(tmp_path / "root-secret")
    os.mkfifo(root / "pipe")
    return root


@pytest.fixture
async def site():
    asked = []

    async def answer(request):
        asked.append(request.raw_path)
        if "to" in request.query:
            raise web.HTTPFound(request.query["to"])
        if request.path == "/loop":
            raise web.HTTPFound("/loop")
        if request.path == "/slow":
            await asyncio.sleep(1)
        if request.path == "/stream":
            await (stream := web.StreamResponse()).prepare(request)
            await stream.write(b"x" * 100)
            return stream
        return web.Response(body=b"picture", status=int(request.query.get("status", 200)))

    app = web.Application()
    app.router.add_get("/{path:.*}", answer)
    async with TestServer(app, host="127.0.0.1") as server:
        server.asked, server.url = asked, f"http://127.0.0.1:{server.port}"
        yield server


async def test_a_file_in_the_root_is_named_by_either_path_or_by_url(fetch, root):
    for name in ("é 1.jpg", root / "é 1.jpg", (root / "é 1.jpg").as_uri()):
        assert await fetch(name, root=root) == b"inside"


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("../root-secret", "outside"),
        ("../nothing", "outside"),
        ("link", "outside"),
        ("nothing", "no such file"),
        ("pipe", "not a file"),
        ("a\0b", "cannot be opened"),
        ("s3://theirs/a.jpg", "not in ARTJURY_INTAKE__BUCKETS"),
        ("ftp://127.0.0.1/a.jpg", "must be a path"),
        ("http://", "not a valid"),
        ("stored:../../root-secret", "another id"),
    ],
)
async def test_what_an_upload_may_not_name_is_refused(fetch, root, name, cause):
    with pytest.raises(BadItem, match=cause):
        await fetch(name, root=root)


async def test_no_file_can_be_named_without_a_root(fetch, root):
    with pytest.raises(BadItem, match="ARTJURY_INTAKE__ROOT"):
        await fetch(root / "é 1.jpg")


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "[::ffff:127.0.0.1]"])
async def test_a_private_address_is_never_connected_to(fetch, site, host):
    with pytest.raises(BadItem, match="private address"):
        await fetch(f"http://{host}:{site.port}/a.jpg")
    assert site.asked == []


async def test_an_allowed_host_cannot_redirect_to_a_private_one(fetch, site):
    assert await fetch(f"{site.url}/?to=/a.jpg", hosts="127.0.0.1") == b"picture"
    with pytest.raises(BadItem, match="private address"):
        await fetch(f"{site.url}/?to=http://localhost:{site.port}/b.jpg", hosts="127.0.0.1")
    assert "/b.jpg" not in site.asked


async def test_a_signed_url_is_sent_as_it_was_written(fetch, site):
    await fetch(f"{site.url}/a%2Cb.jpg?sig=a%2Fb%3D", hosts="127.0.0.1")
    assert site.asked == ["/a%2Cb.jpg?sig=a%2Fb%3D"]


@pytest.mark.parametrize(
    ("path", "limits", "failure", "cause"),
    [
        ("/?status=404", {}, BadItem, "404"),
        ("/?status=503", {}, TryFailed, "503"),
        ("/loop", {}, BadItem, "redirects"),
        ("/a.jpg", {"max_bytes": 5}, BadItem, "larger than"),
        ("/stream", {"max_bytes": 5}, BadItem, "larger than"),
        ("/slow", {"timeout": 0.05}, TryFailed, "took over"),
    ],
)
async def test_a_download_fails_by_its_kind(fetch, site, path, limits, failure, cause):
    with pytest.raises(failure, match=cause):
        await fetch(site.url + path, hosts="127.0.0.1", **limits)


def test_only_global_addresses_are_public():
    private = "0.0.0.0 10.0.0.1 100.64.0.1 169.254.0.1 224.0.0.1 :: ::1 fc00::1 fe80::1 fec0::1"
    wrapped = "::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::a00:1 2002:a00:1::"
    assert [ip for ip in f"{private} {wrapped}".split() if is_public(ip)] == []
    assert all(map(is_public, ["93.184.216.34", "2606:2800:220:1::1", "64:ff9b::5db8:d822"]))


def test_passwords_and_signatures_are_not_shown():
    signed = "https://me:hunter2@example.org/a.jpg?v=2&X-Amz-Signature=abc&access_token=t"
    assert without_secrets(signed) == "https://example.org/a.jpg"


async def test_the_wrong_image_store_condemns_no_upload(tmp_path):
    images = ImageStore(str(tmp_path))
    with pytest.raises(Misconfigured, match="ARTJURY_IMAGES"):
        await images.rendition("0" * 64)
    await images.mark()
    with pytest.raises(BadItem, match="no longer"):
        await images.rendition("0" * 64)
