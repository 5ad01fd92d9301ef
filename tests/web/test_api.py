import json
import re

import aiohttp
import pytest

from artjury.settings.load import Settings
from artjury.storage.store import KeyValue
from artjury.web.app import make_app
from artjury_loadtest.fleet import eventually
from artjury_loadtest.services.servers import free_port


async def test_a_posted_picture_is_evaluated_with_its_fields(site):
    fields = {"style": "Post-Impressionist", "title": "Été", "metadata": '{"year": 1984}'}
    work = await site.evaluated(site.picture(), "Zoë 100%.png", **fields)
    assert (work["status"], work["source"]) == ("complete", "Zoë 100%.png")
    assert work["style"]["label"] == "post_impressionism"
    assert work["metadata"] == {"title": "Été", "year": 1984}
    status, jpeg = await site.call("GET", f"/api/renditions/{work['image']['sha256']}.jpg")
    assert (status, jpeg[:2]) == (200, b"\xff\xd8")


async def test_a_retry_keeps_its_id_and_a_namesake_gets_another(site):
    colours = ["red", "red", "blue"]
    first, retry, namesake = [(await site.post(site.picture(c)))[1]["id"] for c in colours]
    assert first == retry != namesake


async def test_a_json_upload_is_found_at_its_location_whatever_its_id(open_site, tmp_path):
    async with open_site(intake={"root": tmp_path}) as site:
        (tmp_path / "a.png").write_bytes(site.picture())
        upload = {"id": "2027/é {1}?#%41", "image": "a.png"}
        async with site.client.post("/api/evaluations", json=upload) as response:
            location = response.headers["Location"]
        assert (await site.call("GET", location))[1]["id"] == upload["id"]
        assert (await site.call("GET", location.replace("api/evaluations", "works")))[0] == 200


async def test_an_accepted_upload_survives_a_restart(open_site):
    async with open_site(run_stages=False) as site:
        status, accepted = await site.post(site.picture())
    assert status == 202
    async with open_site() as site:
        assert (await site.finished(accepted["id"]))["status"] == "complete"


async def test_a_file_that_is_no_picture_fails_with_the_cause(site):
    work = await site.evaluated(b"Dear jury")
    assert work["status"] == "failed"
    assert "not a picture" in work["errors"][0]["cause"]
    assert (await site.call("PATCH", f"/api/evaluations/{work['id']}", json={"style": None})) == (
        400,
        {"error": "it has no picture to evaluate again"},
    )


def form(*parts):
    body = aiohttp.FormData(default_to_multipart=True)
    for name, content in parts:
        body.add_field(name, content, filename="a.png" if isinstance(content, bytes) else None)
    return body


JSON = {"Content-Type": "application/json"}
BAD_REQUESTS = [
    ({"json": {"id": "a"}}, 400, "image: Field required"),
    ({"json": {"image": "a.png", "style": "Cubsim"}}, 400, "style: Input should be"),
    ({"data": "[" * 5000, "headers": JSON}, 400, "Invalid JSON"),
    ({"data": " " * 2**21, "headers": JSON}, 413, "size"),
    ({"data": "image=a.png"}, 415, "multipart/form-data or"),
    ({"data": "--x", "headers": {"Content-Type": "multipart/form-data"}}, 400, "cannot be read"),
    ({"data": form(("title", "Fog"))}, 400, "no field `file`"),
    ({"data": form(("image", b"x"))}, 400, "not `image`"),
    ({"data": form(("file", b"x"), ("file", b"y"))}, 400, "one picture a request"),
    ({"data": form(("file", b"x"), ("metadata", "[1]"))}, 400, "should be an object"),
    ({"data": form(("file", b"x" * 1001))}, 413, "limit of 1,000 bytes"),
]


@pytest.mark.filterwarnings("ignore:Sending a large body")
async def test_a_bad_request_gets_its_cause_and_stores_nothing(open_site):
    async with open_site(intake={"max_bytes": 1000}) as site:
        for options, expected, cause in BAD_REQUESTS:
            status, body = await site.call("POST", "/api/evaluations", **options)
            assert (status, cause in body["error"]) == (expected, True), body
        for query in ["limit=0", "sort=best", "stlye=cubism"]:
            assert (await site.call("GET", f"/api/evaluations?{query}"))[0] == 400
        assert await site.listed() == []


async def test_listing_and_export_take_the_same_filters(site):
    for title, style in [("C", "cubism"), ("A", "cubism"), ("B", "baroque")]:
        await site.evaluated(site.picture(), f"{title}.png", title=title, style=style)
    query = {"style": "Cubist", "sort": "title"}
    _, first = await site.call("GET", "/api/evaluations", params=query | {"limit": 1})
    _, rest = await site.call("GET", "/api/evaluations", params=query | {"after": first["next"]})
    works = first["items"] + rest["items"]
    assert ([work["metadata"]["title"] for work in works], rest["next"]) == (["A", "C"], None)
    _, lines = await site.call("GET", "/api/export.jsonl", params=query)
    assert [json.loads(line) for line in lines.splitlines()] == works


async def test_a_corrected_style_changes_the_weights_and_keeps_the_rest(site):
    before = await site.evaluated(site.picture(), style="baroque", title="Fog")
    path = f"/api/evaluations/{before['id']}"
    assert (await site.call("PATCH", path, json={"style": "cubism"}))[0] == 202
    after = await site.finished(before["id"])
    assert after["style"]["label"] == "cubism"
    assert after["aeki"]["weights"] != before["aeki"]["weights"]
    assert all(after[kept] == before[kept] for kept in ["image", "source", "metadata", "aansps"])


async def test_deletion_takes_the_picture_and_answers_with_their_last_user(site):
    works = [await site.evaluated(site.picture(), name) for name in ["a.png", "b.png"]]
    sha256 = works[0]["image"]["sha256"]
    await site.service.store.swap_value("answer", KeyValue({"text": "Calm."}, 0), sha256)

    async def forgotten():
        return not (await site.service.store.read_value("answer")).value

    assert (await site.call("DELETE", f"/api/evaluations/{works[0]['id']}"))[0] == 204
    assert (await site.call("GET", f"/api/evaluations/{works[0]['id']}"))[0] == 404
    assert (await site.call("GET", f"/api/renditions/{sha256}.jpg"))[0] == 200
    assert not await forgotten()
    assert (await site.call("DELETE", f"/api/evaluations/{works[1]['id']}"))[0] == 204
    await eventually(forgotten, 5)
    assert (await site.call("GET", f"/api/renditions/{sha256}.jpg"))[0] == 404
    images = site.service.resources.settings.data_dir / "images"
    assert [path.name for path in images.rglob("*") if path.is_file()] == ["artjury"]


async def test_the_openapi_document_covers_every_route_and_resolves(site):
    _, document = await site.call("GET", "/api/openapi.json")
    described = {(m.upper(), path) for path, item in document["paths"].items() for m in item}
    routes = {(r.method, r.resource.canonical) for r in make_app(site.service).router.routes()}
    served = {(m, path) for m, path in routes if m != "HEAD" and re.match("/api/(?!openapi)", path)}
    assert served == {pair for pair in described if pair[0] != "PARAMETERS"}
    names = re.findall(r'"operationId": "(\w+)"', json.dumps(document))
    assert len(names) == len(set(names))
    named = set(re.findall(r'"\$ref": "#/components/schemas/(\w+)"', json.dumps(document)))
    assert named == document["components"]["schemas"].keys()


async def test_a_store_that_is_down_is_a_503_with_the_cause(open_site):
    settings = Settings(mongo={"uri": f"mongodb://127.0.0.1:{free_port()}", "timeout": 0.1})
    async with open_site(settings, run_stages=False) as site:
        status, body = await site.call("GET", "/api/evaluations")
    assert (status, body["error"][:14]) == (503, "MongoDB failed")


async def test_with_kafka_the_app_is_the_front_of_the_fleet(open_site, fleet):
    await fleet.start("all").ready()
    async with open_site(fleet.settings) as site:
        assert (await site.evaluated(site.picture()))["status"] == "complete"
        assert b"harbour.png" in (await site.call("GET", "/?search=harb"))[1]
