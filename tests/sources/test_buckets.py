"""Replies of S3 that are easy to take for an outage, from a loopback mock."""

import asyncio
import os
from contextlib import aclosing

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from artjury.settings.storage import IntakeSettings
from artjury.sources.originals import Originals
from artjury.storage.images import ImageStore
from artjury_contracts.failures import BadItem, ServiceDown, TryFailed
from artjury_contracts.upload import Upload

_OBJECT = {"ETag": '"1"', "Last-Modified": "Mon, 01 Jan 2024 00:00:00 GMT", "Content-Length": "8"}


@pytest.fixture
async def s3(monkeypatch):
    async def answer(request):
        if request.match_info["bucket"] == "elsewhere":
            return web.Response(status=301, headers={"x-amz-bucket-region": "eu-west-1"})
        if request.match_info["bucket"] == "unlisted":
            return web.Response(status=403, text="<Error><Code>AccessDenied</Code></Error>")
        await (body := web.StreamResponse(headers=_OBJECT)).prepare(request)
        for _ in range(8):
            await body.write(b"x")
            await asyncio.sleep(0.05)
        return body

    app = web.Application()
    app.router.add_route("*", "/{bucket}/{key:.*}", answer)
    async with TestServer(app, host="127.0.0.1") as server:
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{server.port}")
        monkeypatch.setenv("AWS_ALLOW_HTTP", "true")
        monkeypatch.setenv("AWS_ACCESS_KEY_ID", "test")
        monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "test")
        yield


@pytest.fixture
def fetch(s3, tmp_path):
    async def fetch(bucket, **settings):
        originals = Originals(IntakeSettings(buckets=bucket, **settings), ImageStore(str(tmp_path)))
        upload = Upload(id="a", image=f"s3://{bucket}/a.jpg")
        async with aclosing(originals), originals.open(upload) as path:
            return path.read_bytes()

    return fetch


async def test_a_slow_body_has_as_long_as_the_settings_say(fetch, monkeypatch):
    assert await fetch("slow") == b"x" * 8
    with pytest.raises(TryFailed, match=r"took over 0\.1 s"):
        await fetch("slow", timeout=0.1)
    # obstore's own limit, of 30 s unless this says otherwise, would come first.
    assert os.environ["AWS_TIMEOUT"] == "1d"
    monkeypatch.setenv("AWS_TIMEOUT", "100ms")
    with pytest.raises(ServiceDown):
        await fetch("slow")


async def test_a_bucket_in_another_region_fails_with_the_cause(fetch):
    with pytest.raises(BadItem, match="AWS_REGION"):
        await fetch("elsewhere")


async def test_a_denied_key_names_the_rights_that_are_needed(fetch):
    with pytest.raises(TryFailed, match="s3:ListBucket"):
        await fetch("unlisted")
    with pytest.raises(ServiceDown, match="ListBucket"):
        await ImageStore("s3://unlisted").rendition("0" * 64)
