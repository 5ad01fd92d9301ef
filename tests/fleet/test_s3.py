from contextlib import suppress

import pytest
from obstore.exceptions import BaseError

from artjury.storage.images import bucket_at
from artjury_contracts.failures import Misconfigured
from artjury_loadtest.fleet import eventually
from artjury_loadtest.services import servers
from tests.needs import missing


@pytest.fixture
def bucket(tmp_path, monkeypatch):
    try:
        server = servers.s3(tmp_path / "s3")
    except Misconfigured as error:
        missing(str(error))
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://{server.address}")
    monkeypatch.setenv("AWS_ALLOW_HTTP", "true")
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "test")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "test")
    with server:
        yield bucket_at("s3://uploads")


async def test_uploads_come_from_a_bucket_and_renditions_go_to_one(bucket, fleet, gallery):
    async def upload():
        with suppress(BaseError):
            return await bucket.put_async("in/17 é.png", gallery.draw("a.png"))

    await eventually(upload)
    fleet.environment |= {
        "ARTJURY_IMAGES": "s3://uploads/ours",
        "ARTJURY_INTAKE__BUCKETS": "uploads",
    }
    fleet.start("all")
    await gallery.send(
        {"id": "there", "image": "s3://uploads/in/17 é.png"},
        {"id": "absent", "image": "s3://uploads/in/18.png"},
    )
    submitted = (await gallery.artjury("submit", gallery.draw("b.png"))).strip()
    image = (await gallery.finished("there")).image
    assert (await gallery.finished(submitted)).image == image
    assert "no such object" in (await gallery.finished("absent", "failed")).errors[0].cause
    [rendition] = await bucket.list("ours/renditions").collect_async()
    assert image.sha256 in rendition["path"]
