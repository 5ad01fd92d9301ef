"""The gallery, in a real browser."""

import asyncio
import csv
import re
import zipfile

import pytest
from playwright.async_api import expect

from artjury_contracts.failures import ServiceDown
from artjury_loadtest import fake_models
from artjury_loadtest.services.servers import free_port
from tests.works import put, work

SLOW = {"timeout": 30_000}


async def tab_to(page, target):
    for _ in range(60):
        await page.keyboard.press("Tab")
        if await target.evaluate("node => node === document.activeElement"):
            return
    pytest.fail("The keyboard cannot reach it")


async def enter(page, target):
    await tab_to(page, target)
    async with page.expect_navigation():
        await page.keyboard.press("Enter")


async def press(page, name):
    async with page.expect_navigation():
        await page.get_by_role("button", name=name, exact=True).click()


async def drop(page, *paths):
    devtools = await page.context.new_cdp_session(page)
    held = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
    for step in ["dragEnter", "dragOver", "drop"]:
        await devtools.send("Input.dispatchDragEvent", {"type": step, "x": 9, "y": 9, "data": held})


async def download(page, button):
    async with page.expect_download() as started:
        await page.get_by_role("button", name=button, exact=True).click()
    return await (await started.value).path()


def chosen(contents):
    return [{"name": name, "mimeType": "image/png", "buffer": b} for name, b in contents.items()]


async def test_an_organisers_whole_job(each_site, new_page, tmp_path):
    site, page = each_site, await new_page(each_site)
    titles, report = page.locator(".card h2"), page.locator("#progress")
    await page.goto("/collections")
    await page.get_by_label("Name").fill("Spring/27")
    await page.get_by_label("Feedback is for").select_option("student")
    await press(page, "Make the collection")

    files = {
        "anna/100%abstract.png": site.picture("red"),
        "anna/...and the sea.png": site.picture("blue"),
        "ben/3.png": site.picture("green"),
        "ben/cut.png": site.picture("gold")[:300],
        "ben/notes.txt": b"Dear jury",
        ".DS_Store": b"x",
    }
    for name, content in files.items():
        (tmp_path / "show" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "show" / name).write_bytes(content)
    with zipfile.ZipFile(tmp_path / "late.zip", "w") as archive:
        archive.writestr("4.png", site.picture("purple"))
    await drop(page, tmp_path / "show", tmp_path / "late.zip")
    await expect(report).to_contain_text("Added 4 pictures. 2 files could not be used.", **SLOW)
    await expect(report).to_contain_text("show/ben/notes.txt was not added: it is not a picture")
    await expect(report).to_contain_text(re.compile("show/ben/cut.png could not be evaluated: ."))

    (tmp_path / "entries.csv").write_text(
        "File,Title,Entrant,Age group,Email\n"
        "100%abstract.png,Red,Anna Berg,12-14,anna@x.example\n"
        "...and the sea,Sea,Anna Berg,12-14,anna@x.example\n"
        "3.png,Field,Annabel Bergman,12-14 (late),annabel@x.example\n"
        "4.png,Dusk,Søren O'Keeffe,Adult,soren@x.example\n"
        "5.png,Lost,Nobody,Adult,\n",
        "cp1252",
    )
    await drop(page, tmp_path / "entries.csv", tmp_path / "show/ben/3.png")
    await page.get_by_role("button", name="Use it").click()
    await expect(page.get_by_role("dialog")).to_contain_text("line 5")
    await page.get_by_label("Encoding").fill("cp1252")
    await page.get_by_role("button", name="Use it").click()
    await expect(report).to_contain_text("3.png is a repeat")
    await expect(report).to_contain_text("entries.csv describes 4 works")
    await expect(report).to_contain_text("row 6: there is no file named 5.png")

    filters = page.get_by_label("Filter", exact=True)
    await filters.get_by_role("link", name="12-14 2").click()
    await page.get_by_role("link", name="Title", exact=True).click()
    await expect(titles).to_have_text(["Red", "Sea"])
    await page.get_by_role("button", name="Select all").click()
    await page.get_by_label("Select Red").uncheck()
    await page.get_by_role("button", name="Mark ineligible…").click()
    await page.get_by_label("Reason").fill("Traced")
    await press(page, "Mark ineligible")
    await expect(page.locator(".card", has_text="Ineligible").locator("h2")).to_have_text(["Sea"])

    await titles.first.click()
    await page.get_by_role("button", name="Edit details").click()
    await page.get_by_label("Title").fill("Rouge")
    await press(page, "Save")
    await page.get_by_role("button", name="Edit the feedback").click()
    await page.get_by_label("A next step").fill("Try a second colour.")
    await press(page, "Save")
    await page.get_by_role("link", name="Gallery").click()
    await expect(titles).to_have_text(["Rouge", "Sea"])

    await page.get_by_role("link", name="age group: 12-14").click()
    marks = "file,juror,mark,comment\n3.png,Jo,9,\n4.png,Jo,5,\n100%abstract,Jo,2,Bold\n"
    (tmp_path / "marks.csv").write_text(marks)
    await page.wait_for_load_state()
    await drop(page, tmp_path / "marks.csv")
    await page.get_by_role("radio", name="Jurors").check()
    await page.get_by_label("Lowest mark").fill("1")
    await page.get_by_label("Highest mark").fill("10")
    await page.get_by_role("button", name="Use it").click()
    await page.get_by_role("link", name=re.compile("Jury.s mark$")).click()
    await page.get_by_role("link", name="Marked", exact=True).click()
    await expect(titles).to_have_text(["Field", "Dusk", "Rouge"])
    await page.get_by_title("Remove this filter").click()

    await page.wait_for_load_state()
    await page.get_by_role("button", name="Feedback…").click()
    await page.get_by_role("dialog").get_by_label("age group", exact=True).check()
    await page.get_by_role("dialog").get_by_label("comments").check()
    with zipfile.ZipFile(await download(page, "Download the ZIP")) as archive:
        sheets = {name: archive.read(name).decode() for name in archive.namelist()}
    entrants = {"Anna Berg.html", "Annabel Bergman.html", "Søren O'Keeffe.html"}
    assert sheets.keys() == {*entrants, "Left out.txt"}
    for text in ["Rouge", "Sea", "12-14", "a second colour", "“Bold”"]:
        assert text in sheets["Anna Berg.html"]
    assert not re.search("Annabel|x[.]example|Traced|show/", sheets["Anna Berg.html"])


async def test_a_curator_uploads_filters_corrects_and_deletes_by_keyboard(site, page):
    await page.goto("/")
    await tab_to(page, page.get_by_label("Add files"))
    contents = {"red.png": site.picture("red"), "blue.png": site.picture("blue"), "empty.jpg": b""}
    async with page.expect_file_chooser() as chooser:
        await page.keyboard.press("Space")
    await (await chooser.value).set_files(chosen(contents))
    cards = page.locator(".card")
    await expect(cards.filter(has_text="/100")).to_have_count(2, **SLOW)
    await expect(cards.filter(has_text="empty.jpg")).to_contain_text("the file is empty")

    style = (await cards.filter(has_text="red.png").locator(".style").inner_text()).strip()
    await enter(page, page.get_by_label("Filter").get_by_role("link", name=f"{style} 1"))
    await expect(cards).to_have_count(1)
    view = page.url
    await enter(page, cards)
    await expect(page.get_by_role("heading", level=1)).to_have_text("red.png")
    assert await page.get_by_alt_text("as scored").evaluate("img => img.naturalWidth") == 800

    weights = await page.locator(".sum").inner_text()
    await tab_to(page, page.get_by_label("Correct the style"))
    await page.keyboard.type("Chinese")
    await enter(page, page.get_by_role("button", name="Evaluate again"))
    await expect(page.get_by_text("Chinese Ink Wash, as given")).to_be_visible()
    await expect(page.locator(".sum")).not_to_have_text(weights, use_inner_text=True)

    page.once("dialog", lambda dialog: dialog.accept())
    await enter(page, page.get_by_role("button", name="Delete this work"))
    assert (page.url, len(await site.listed())) == (view, 2)


async def test_a_selection_is_counted_paged_and_downloaded_and_fits_a_phone(site, page):
    markup, hebrew = "<img src=x onerror=alert(1)>'\"" + "W" * 80, "נוף ים!"
    works = [work(n, total=n / 10, metadata={"title": f"Study {n}"}) for n in range(50)]
    works.append(work(50, critique=markup, metadata={"title": markup, markup: markup + "!"}))
    await put(site.service.store, *works, work(51, metadata={"title": hebrew}))
    await page.set_viewport_size({"width": 360, "height": 740})
    for path in ["/works/work-50", "/"]:
        await page.goto(path)
        await expect(page.get_by_role("heading", name=markup)).to_be_visible()
        assert await page.evaluate("document.documentElement.scrollWidth") <= 360
        assert "human-rated" not in await page.content()
    await expect(page.get_by_role("heading", name=hebrew)).to_have_css("direction", "rtl")

    titles = page.locator(".card h2")
    await page.get_by_role("searchbox").fill("study")
    await press(page, "Search")
    await page.get_by_role("button", name="Filters").click()
    await expect(page.get_by_role("link", name="Impressionism 50", exact=True)).to_be_visible()
    await page.get_by_role("link", name="Aesthetic", exact=True).click()
    await page.get_by_role("link", name="Next page").click()
    await expect(titles).to_have_text(["Study 1", "Study 0"])
    await page.get_by_role("button", name="Export…").click()
    await page.get_by_label("CSV with").check()
    with (await download(page, "Download")).open(encoding="utf-8-sig") as file:
        exported = [row["title"] for row in csv.DictReader(file)]
    assert exported == [f"Study {n}" for n in reversed(range(50))]
    await page.get_by_role("link", name="Previous page").click()
    await expect(titles).to_have_text(exported[:48])


async def test_a_replaced_picture_is_restored_and_a_deleted_one_leaves_the_cache(
    each_site, new_page
):
    site, page = each_site, await new_page(each_site)
    addresses = []
    for colour in ["red", "blue"]:
        sent = await site.evaluated(site.picture(colour), id="e001", title=colour)
        addresses.append(f"/api/renditions/{sent['image']['sha256']}.jpg")
        await page.goto("/works/e001")
    await press(page, "Restore")
    await expect(page.get_by_alt_text("red, as scored")).to_have_attribute("src", addresses[0])

    await site.evaluated(b"No picture", id="e001", title="red")
    await page.reload()
    await expect(page.get_by_text("Shown here: the earlier results")).to_be_visible()
    await expect(page.locator(".totals")).to_contain_text("/ 100")

    page.once("dialog", lambda dialog: dialog.accept())
    await press(page, "Delete this work")
    cached = "address => fetch(address, {cache: 'force-cache'}).then(answer => answer.status)"
    async with asyncio.timeout(10):
        while [await page.evaluate(cached, address) for address in addresses] != [404, 404]:
            await asyncio.sleep(0.1)


async def test_an_upload_outlasts_a_restart_of_the_server(open_site, either_store, new_page):
    port, held = free_port(), asyncio.Event()
    requests = 0

    async def hold_after_five(route):
        nonlocal requests
        if (requests := requests + 1) > 5:
            await held.wait()
        await route.continue_()

    async with open_site(port=port, **either_store) as site:
        page = await new_page(site)
        await page.route("**/files", hold_after_five)
        await page.goto("/")
        contents = {f"{n}.png": site.picture((12 * n, 99, 9)) for n in range(20)}
        await page.get_by_label("Add files").set_input_files(chosen(contents))
        await expect(page.locator(".card")).to_have_count(5, **SLOW)
    held.set()
    await expect(page.locator("#progress")).to_contain_text("15 files will be sent when it is back")
    await expect(page.get_by_text("The server does not answer")).to_be_visible()
    async with open_site(port=port, **either_store) as site:
        await expect(page.locator(".card", has_text="/100")).to_have_count(20, **SLOW)
        await expect(page.locator("#progress")).to_contain_text("Added 20 pictures.")
        await expect(page.get_by_text("The server does not answer")).to_be_hidden()


async def test_a_paused_critic_is_shown_and_its_result_disturbs_no_choice(
    open_site, new_page, monkeypatch
):
    answer, out_of_credit = fake_models.Models.critique, True

    async def probe(self):
        if out_of_credit:
            raise ServiceDown("The account is out of credit")

    async def critique(self, *arguments):
        await probe(self)
        return await answer(self, *arguments)

    monkeypatch.setattr(fake_models.Models, "probe", probe)
    monkeypatch.setattr(fake_models.Models, "critique", critique)
    async with open_site() as site:
        page = await new_page(site)
        await site.post(site.picture())
        await page.goto("/")
        await page.locator(".card", has_text="Critique paused").click()
        await expect(page.get_by_text("The account is out of credit")).to_be_visible()
        await expect(page.get_by_text("being written")).to_have_count(0)
        choice = page.get_by_label("Correct the style")
        await choice.select_option("cubism")
        await choice.focus()
        out_of_credit = False
        await expect(page.locator(".critique")).to_be_visible(**SLOW)
        await expect(choice).to_be_focused()
        await expect(choice).to_have_value("cubism")


async def test_a_sheet_prints_a_work_to_an_a4_page_however_much_is_said(site, page):
    sentence = "The broken colour of the water carries the eye towards the far shore. "
    for number, sentences in enumerate([1, 14, 28, 42, 57]):
        added = await site.evaluated(site.picture((number, 9, 9)), artist="Mia", audience="student")
        edit = {"critique": sentence * sentences, "metadata": {"title": sentence, "age": 9}}
        await site.call("PATCH", f"/api/evaluations/{added['id']}", json=edit)
    await page.set_content((await site.call("GET", "/api/export.html?show=age"))[1].decode())
    pdf = await page.pdf(prefer_css_page_size=True)
    assert len(re.findall(rb"/MediaBox \[0 0 59[45][.\d]* 84[12]", pdf)) == 5
