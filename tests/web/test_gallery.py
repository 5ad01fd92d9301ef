"""The gallery, in a real browser."""

import csv

import pytest
from playwright.async_api import expect

from artjury.storage.store import Entry
from tests.works import work


async def tab_to(page, target):
    for _ in range(40):
        await page.keyboard.press("Tab")
        if await target.evaluate("node => node === document.activeElement"):
            return
    pytest.fail("The keyboard cannot reach it")


async def enter(page, target):
    await tab_to(page, target)
    async with page.expect_navigation():
        await page.keyboard.press("Enter")


async def test_a_curator_uploads_filters_corrects_and_deletes_by_keyboard(site, page):
    await page.goto("/")
    await tab_to(page, page.get_by_label("Add pictures"))
    contents = {"red.png": site.picture("red"), "blue.png": site.picture("blue"), "empty.jpg": b""}
    async with page.expect_file_chooser() as chooser:
        await page.keyboard.press("Space")
    files = [{"name": name, "mimeType": "image/png", "buffer": b} for name, b in contents.items()]
    await (await chooser.value).set_files(files)
    cards = page.locator(".card")
    await expect(cards.filter(has_text="/100")).to_have_count(2, timeout=20_000)
    await expect(cards.filter(has_text="empty.jpg")).to_contain_text("the file is empty")

    style = (await cards.filter(has_text="red.png").locator(".style").inner_text()).strip()
    await enter(page, page.get_by_label("Filter").get_by_role("link", name=f"{style} 1"))
    await expect(cards).to_have_count(1)
    await enter(page, cards)
    await expect(page.get_by_role("heading", level=1)).to_have_text("red.png")
    assert await page.get_by_role("img").evaluate("picture => picture.naturalWidth") == 800

    weights = await page.locator(".sum").inner_text()
    await tab_to(page, page.get_by_label("Correct the style"))
    await page.keyboard.type("Chinese")
    await enter(page, page.get_by_role("button", name="Evaluate again"))
    await expect(page.get_by_text("Chinese Ink Wash, as given")).to_be_visible()
    assert await page.locator(".sum").inner_text() != weights

    page.once("dialog", lambda dialog: dialog.accept())
    await enter(page, page.get_by_role("button", name="Delete this work"))
    await expect(cards).to_have_count(2)


async def test_a_selection_is_paged_and_downloaded_and_fits_a_phone(site, page):
    markup = "<img src=x onerror=alert(1)>" + "W" * 80
    works = [work(n, total=n / 10, metadata={"title": f"Study {n}"}) for n in range(50)]
    works.append(work(50, critique=markup, metadata={"title": markup, markup: markup + "!"}))
    await site.service.store.swap({one.id: Entry(one, 0) for one in works})
    await page.set_viewport_size({"width": 360, "height": 740})
    for path in ["/works/work-50", "/"]:
        await page.goto(path)
        await expect(page.get_by_role("heading", name=markup)).to_be_visible()
        assert await page.evaluate("document.documentElement.scrollWidth") <= 360

    await page.get_by_role("searchbox").fill("study")
    await enter(page, page.get_by_role("button", name="Search"))
    await page.get_by_role("link", name="Aesthetic", exact=True).click()
    await page.get_by_role("link", name="Next page").click()
    await expect(page.locator(".card h2")).to_have_text(["Study 1", "Study 0"])
    async with page.expect_download() as download:
        await page.get_by_role("link", name="CSV").click()
    with (await (await download.value).path()).open(encoding="utf-8-sig") as file:
        titles = [row["title"] for row in csv.DictReader(file)]
    assert titles == [f"Study {n}" for n in reversed(range(50))]


async def test_results_arrive_without_losing_what_is_being_chosen(site, page):
    image = (await site.evaluated(site.picture()))["image"]
    await site.service.store.swap(
        {"work-1": Entry(work(1, image=image, status="pending", aeki=None), 0)}
    )
    await page.goto("/works/work-1")
    await expect(page.get_by_text("Basis: human-rated")).to_be_visible()
    choice = page.get_by_label("Correct the style")
    await choice.select_option("cubism")
    await choice.focus()
    await site.service.store.swap({"work-1": Entry(work(1, image=image), 1)})
    await expect(page.locator(".critique")).to_have_text("Calm.")
    await expect(choice).to_be_focused()
    await expect(choice).to_have_value("cubism")


async def test_a_dropped_folder_is_added_and_its_other_files_are_accounted_for(
    site, page, tmp_path
):
    for name in ["show/anna/1.png", "show/ben/1.png", "show/.DS_Store", "show/entries.csv"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(site.picture())
    await page.goto("/")
    devtools = await page.context.new_cdp_session(page)
    held = {"items": [], "files": [str(tmp_path / "show")], "dragOperationsMask": 1}
    for step in ["dragEnter", "dragOver", "drop"]:
        await devtools.send("Input.dispatchDragEvent", {"type": step, "x": 9, "y": 9, "data": held})
    await expect(page.locator(".card h2")).to_have_text(["1.png", "1.png"], timeout=20_000)
    await expect(page.get_by_role("status")).to_contain_text("show/entries.csv was not added")
