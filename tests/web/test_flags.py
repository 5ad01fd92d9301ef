"""Reviewing flags and finding similar works, as an organiser and as a program."""

from playwright.async_api import expect

from artjury_contracts.flags import Flag
from tests.works import put, work

IMAGE = {"sha256": "0" * 64, "width": 800, "height": 600}
BLANK, SMALL = Flag(kind="blank", detail="empty"), Flag(kind="small", detail="tiny")


async def test_a_blank_work_is_ranked_once_its_flag_is_cleared(each_site):
    await put(each_site.service.store, work(1, image=IMAGE, flags=[BLANK, SMALL]))

    async def after(method, **body):
        status, shown = await each_site.call(method, "/api/cleared-flags/work-1", json=body)
        assert status == 200, shown
        return [flag["kind"] for flag in shown["flags"]], shown["ranks"]["apart"]

    assert await after("POST", kind="small") == (["blank"], "blank")
    assert await after("POST", kind="blank") == ([], None)
    assert await after("DELETE") == (["blank", "small"], "blank")
    for id, kind, status in [("work-1", "ugly", 400), ("work-2", "blank", 404)]:
        answer = await each_site.call("POST", f"/api/cleared-flags/{id}", json={"kind": kind})
        assert answer[0] == status


async def test_the_api_lists_similar_works(each_site):
    ids = [
        (await each_site.evaluated(each_site.picture(colour), f"{number}.png"))["id"]
        for number, colour in enumerate(["red", "blue", "red"])
    ]
    _, found = await each_site.call("GET", f"/api/similar/{ids[0]}")
    assert [item["evaluation"]["id"] for item in found["items"]] == [ids[2], ids[1]]
    assert found["items"][0]["similarity"] == 1
    assert (await each_site.call("GET", f"/api/similar/{ids[0]}?limit=0"))[0] == 400
    assert (await each_site.call("GET", "/api/similar/nothing"))[0] == 404


async def test_an_organiser_sees_duplicates_side_by_side_and_clears_the_flag(site, page):
    await site.evaluated(site.picture(), "first.png", title="<i>Harbour</i>")
    copy = await site.evaluated(site.picture(), "second.png", title="Mine")
    await page.goto("/")
    await page.get_by_role("link", name="Flags", exact=True).click()
    await expect(page.locator(".flagged figure b")).to_have_text(["Mine", "<i>Harbour</i>"])
    await expect(page.get_by_text("a copy of <i>Harbour</i>")).to_be_visible()
    await page.get_by_text("Clear this flag").click()
    await expect(page.get_by_text("no flags to review")).to_be_visible()
    await page.goto(f"/works/{copy['id']}")
    await expect(page.locator("#similar h2")).to_have_text(["<i>Harbour</i>"])
    await page.get_by_role("button", name="Bring them back").click()
    await expect(page.get_by_role("link", name="See the other")).to_be_visible()
