import asyncio
import io
import json
import zipfile

import pytest
from playwright.async_api import expect

from artjury.service.juries import Juries
from tests.jury.pictures import stored

API = "/api/collections/open"
COLOURS = ["red", "green", "blue", "teal", "gold", "plum"]
TOKEN = {"Authorization": "Bearer secret"}


async def entered(site, colours=COLOURS, collection="open"):
    """Each work's id, title and file name all tell who made it."""
    works = (
        site.evaluated(
            site.picture(colour), f"berg-{colour}.png",
            id=f"berg-{colour}", collection=collection, title="Berg's boats",
        )
        for colour in colours
    )  # fmt: skip
    return await asyncio.gather(*works)


async def invited(site, name, api=API):
    status, invitation = await site.call("POST", f"{api}/jurors", json={"name": name})
    assert status == 201
    return invitation["link"]


async def posted(site, *marks, api=API):
    marks = [dict(zip(("id", "juror", "mark", "comment"), one, strict=False)) for one in marks]
    status, imported = await site.call("POST", f"{api}/marks", json={"marks": marks})
    assert status == 200
    return imported


async def listed_marks(site):
    return (await site.call("GET", f"{API}/marks"))[1]["marks"]


async def jury_of(site, id):
    return (await site.call("GET", f"/api/evaluations/{id}"))[1]["jury"]


async def marked_by(site, link, mark=5):
    """Marks all that the link shows, and returns the pictures in their order."""
    seen = []
    while picture := (await site.call("GET", f"{link}/turn"))[1]["picture"]:
        assert (await site.call("PUT", f"{link}/marks/{picture}", json={"mark": mark}))[0] == 204
        seen.append(picture)
    return seen


async def test_a_platforms_marks_show_at_once_and_cover_works_that_come_later(each_site):
    site, store = each_site, each_site.service.store
    marks = await stored(store, 40, collection="open")
    another_process = Juries(store)
    assert await another_process.of("open") is None
    assert await jury_of(site, "work-0") is None

    given = [(f"work-{n}", 7, marks[n]) for n in range(30)]
    imported = await posted(site, *given, ("work-31", "anna", "high"), ("lost", "anna", 3))
    assert imported["marks"] == 30
    assert [problem[:9] for problem in imported["problems"]] == ["marks[30]", "marks[31]"]
    assert len((await another_process.of("open")).marked) == 30
    await posted(site, ("work-35", 7, 10))
    assert (await site.listed(collection="open", sort="mark"))[0]["id"] == "work-35"
    assert (await site.call("GET", f"{API}/jury/report"))[1]["learnt"]

    await stored(store, 1, first=40, collection="open")
    later = await jury_of(site, "work-40")
    assert later["mark"] is None
    assert (await another_process.of("open")).figures(["work-40"])["work-40"].model_dump() == later
    await site.call("DELETE", f"{API}/marks", params={"juror": "7"})
    assert await another_process.of("open") is None


async def test_marks_stay_with_their_picture_and_go_with_the_work(each_site):
    site = each_site
    red, _ = await entered(site, ["red", "green"])
    await posted(site, ("berg-red", "Anna", 9, "Bold"), ("berg-green", "Anna", 2))

    await site.call("PATCH", "/api/evaluations/berg-red", json={"ineligible": "Too late"})
    assert (await jury_of(site, "berg-red"))["mark"] is None
    assert [work["id"] for work in await site.listed(marked="true")] == ["berg-green"]
    await site.call("PATCH", "/api/evaluations/berg-red", json={"ineligible": None})
    assert (await jury_of(site, "berg-red"))["mark"] == 9

    for colour, mark in ("blue", None), ("red", 9):
        work = await site.evaluated(site.picture(colour), id="berg-red", collection="open")
        assert work["jury"]["mark"] == mark

    await site.call("DELETE", "/api/evaluations/berg-red")
    [again] = await entered(site, ["red"])
    assert again["image"] == red["image"]
    assert again["jury"]["mark"] is None
    assert len(await site.service.store.list_notes("marks/open")) == 1


async def test_a_link_opens_its_own_pictures_and_nothing_else(open_site):
    async with open_site(web={"token": "secret"}) as site:
        site.client.headers.update(TOKEN)
        red, green = await entered(site, ["red", "green"])
        [elsewhere] = await entered(site, ["blue"], collection="other")
        await posted(site, ("berg-red", "Berg's rival", 1.234, "Berg cannot draw"))
        await site.call("PUT", f"{API}/jury/round", json={"ids": ["berg-red", "berg-blue"]})
        link = await invited(site, "Anna")
        del site.client.headers["Authorization"]

        told = [await site.call("GET", link + path) for path in ("", "/turn")]
        assert not any(word in str(told).lower() for word in ("berg", "1.234", "open", "total"))
        assert await marked_by(site, link) == [red["image"]["sha256"]]
        assert (await site.call("GET", f"{link}/pictures/{red['image']['sha256']}"))[0] == 200
        for picture in (work["image"]["sha256"] for work in (green, elsewhere)):
            assert (await site.call("GET", f"{link}/pictures/{picture}"))[0] == 404
            assert (await site.call("PUT", f"{link}/marks/{picture}", json={"mark": 5}))[0] == 400
        as_token = {"Authorization": f"Bearer {link.split('/')[-1]}"}
        for path in "/", "/jury", "/jury/marking/open/turn", f"{API}/marks", "/api/evaluations":
            assert (await site.call("GET", path, headers=as_token))[0] == 401

        await site.call("DELETE", f"{API}/jurors/anna", headers=TOKEN)
        for path in "", "/turn", f"/pictures/{red['image']['sha256']}":
            assert (await site.call("GET", link + path))[0] == 404
        site.client.headers.update(TOKEN)
        assert [mark["juror"] for mark in await listed_marks(site)] == ["Anna", "Berg's rival"]


async def test_a_new_link_ends_the_old_one_and_resumes_where_it_was(site):
    await entered(site, ["red"])
    old = await invited(site, "Anna")
    await marked_by(site, old)
    new = await invited(site, "anna")
    assert (await site.call("GET", f"{old}/turn"))[0] == 404
    assert (await site.call("GET", f"{new}/turn"))[1]["done"] == 1
    assert new.split("/")[-1] not in str(await site.service.store.list_notes("jury/open"))


async def test_jurors_get_the_suggested_order_when_the_organiser_chooses_it(site):
    marks = await stored(site.service.store, 40, collection="open")
    await posted(site, *((f"work-{n}", "Anna", marks[n]) for n in range(20)))
    await site.call("PUT", f"{API}/jury/round", json={"order": "suggested"})
    [id] = (await site.call("GET", f"{API}/jury/next?count=1"))[1]["ids"]
    _, turn = await site.call("GET", f"{await invited(site, 'Anna')}/turn")
    assert (
        turn["picture"] == (await site.call("GET", f"/api/evaluations/{id}"))[1]["image"]["sha256"]
    )


async def test_a_dropped_table_gives_comments_for_feedback_and_a_table_to_train_on(site, tmp_path):
    from artjury.training.datasets import read_scores

    await entered(site, ["red", "green"])
    table = b"file;juror;mark;comment\nberg-red;Anna;5;<Bold>\nberg-green.png;Anna;2;\nx;Anna;1;\n"
    _, imported = await site.drop("open", "panel.csv", table, "marks/import", low="1", high="5")
    assert imported["problems"] == ["panel.csv, row 4: there is no file named x"]
    for comments in False, True:
        choices = {"collection": "open", "comments": json.dumps(comments)}
        _, html = await site.call("GET", "/api/export.html", params=choices)
        assert (b"&lt;Bold&gt;" in html, b"Anna" in html) == (comments, False)

    zipfile.ZipFile(io.BytesIO((await site.call("GET", f"{API}/marks.zip"))[1])).extractall(
        tmp_path
    )
    works = read_scores(tmp_path / "marks.csv", None, None, None, print)
    assert [(work.path.is_file(), work.scores[0]) for work in works] == [(True, 2.5), (True, 10)]


async def press(page, key, done):
    await expect(page.locator("#marking[data-busy=false] #picture")).to_be_visible(timeout=20_000)
    await page.keyboard.press(key)
    await expect(page.locator("#progress")).to_contain_text(f"{done} of", timeout=20_000)


async def test_three_jurors_at_once_lose_no_mark_across_a_restart(
    open_site, either_store, new_page
):
    keys = {"Anna": "123456", "Ben": "778899", "Cem": "543210"}

    async def mark(page, keys, done):
        for count, key in enumerate(keys, done + 1):
            await press(page, key, count)

    async with open_site(**either_store) as site:
        await entered(site)
        pages = {name: await new_page(site) for name in keys}
        for name, page in pages.items():
            await page.goto(await invited(site, name))
        await asyncio.gather(*(mark(page, keys[name][:2], 0) for name, page in pages.items()))
        for page in pages.values():
            await page.locator("#marking[data-busy=false]").wait_for()
    rest = asyncio.gather(*(mark(page, keys[name][2:], 2) for name, page in pages.items()))
    for page in pages.values():
        await expect(page.locator("#status")).to_contain_text("Not saved yet")
    async with open_site(port=site.url.port, **either_store) as site:
        await rest
        marks = await listed_marks(site)
    for name in keys:
        given = sorted(mark["mark"] for mark in marks if mark["juror"] == name)
        assert given == sorted(int(key) or 10 for key in keys[name])


async def test_the_organiser_invites_a_juror_who_comments_undoes_and_abstains(site, page, new_page):
    await entered(site, ["red", "green"])
    await page.goto("/jury?collection=open")
    await expect(page.locator("#findings")).to_contain_text("Nothing learnt yet")
    await page.get_by_label("Juror’s name").fill("<i>Anna/1")  # noqa: RUF001
    await page.get_by_role("button", name="Add juror").click()
    await expect(page.locator("#roll")).to_contain_text("<i>Anna/1")

    juror = await new_page(site)
    await juror.goto(await page.locator("#links input").input_value())
    await press(juror, "c", 0)
    first = await juror.locator("#picture").get_attribute("src")
    await juror.keyboard.type("a 5 star sky\n")
    await press(juror, "3", 1)
    await press(juror, "z", 0)
    await expect(juror.locator("#picture")).to_have_attribute("src", first)
    await press(juror, "8", 1)
    await juror.reload()
    await press(juror, "a", 2)
    await expect(juror.locator("#finished")).to_be_visible()
    marks = {(mark["mark"], mark["comment"]) for mark in await listed_marks(site)}
    assert marks == {(8, "a 5 star sky"), (None, None)}

    await page.get_by_role("button", name="Revoke").click()
    await expect(page.locator("#roll")).to_contain_text("None")
    await juror.reload()
    await expect(juror.locator("main")).to_contain_text("not valid")

    await page.get_by_role("link", name="Mark works yourself").click()
    await page.locator("#marking[data-busy=false]").wait_for()
    await page.get_by_role("button", name="7", exact=True).click()
    await expect(page.locator("#progress")).to_contain_text("1 of 2")


@pytest.mark.parametrize("scale", [{"low": 3, "high": 3}, {"low": 0, "high": 1e999}])
async def test_a_scale_must_rise_and_end(site, scale):
    assert (await site.call("PUT", f"{API}/jury/scale", json=scale))[0] == 400


async def test_the_page_plots_each_marked_work_on_the_scale_of_the_day(site):
    marks = await stored(site.service.store, 30, collection="open")
    await posted(
        site, *((f"work-{n}", "Anna", marks[n]) for n in range(24)), ("work-0", "Anna", 10)
    )
    await site.call("PUT", f"{API}/jury/scale", json={"low": 0, "high": 100})
    assert (await jury_of(site, "work-0"))["mark"] == 100
    _, html = await site.call("GET", "/jury?collection=open")
    assert html.count(b"<circle") == 24
