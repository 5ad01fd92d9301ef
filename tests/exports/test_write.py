import csv
import io
import re
import tracemalloc

import pytest
from openpyxl import load_workbook
from PIL import Image

from artjury.exports.page import Contents
from artjury.exports.thumbnails import with_copies
from artjury.exports.write import check_export, write_export
from artjury.pictures.rendition import render
from artjury.storage.images import ImageStore
from artjury_contracts.evaluation import Evaluation
from artjury_contracts.failures import Misconfigured, ServiceDown
from tests.works import failure, work

TRICKY = ["=1+1", "+44 20", "-dash", "@home", "<script>alert(1)</script>", "<r>rich</r>", "{=A1}"]


@pytest.fixture
def images(tmp_path):
    return ImageStore(str(tmp_path / "images"))


@pytest.fixture
async def image(images):
    Image.new("RGB", (800, 600), "teal").save(file := io.BytesIO(), "PNG")
    jpeg, image = render(file.getvalue())
    await images.mark()
    await images.put_rendition(image.sha256, jpeg)
    return image


@pytest.fixture
def export(tmp_path, images):
    async def export(name, works, contents=None):
        async def stream():
            for one in works:
                yield one

        await write_export(tmp_path / name, stream(), images, contents)
        return tmp_path / name

    return export


def table(path):
    if path.suffix == ".csv":
        with path.open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))
    header, *rows = load_workbook(path).active.values
    return [dict(zip(header, (str(cell or "") for cell in row), strict=True)) for row in rows]


@pytest.mark.parametrize("name", ["out.csv", "out.XLSX"])
async def test_a_spreadsheet_has_scores_with_their_basis_metadata_and_failures(export, name):
    metadata = {"title": "Été", "artist": "齐白石", "entry": "007", "status": "paid"}
    works = [work(1, metadata=metadata), failure(2, metadata={"late": True})]
    scored, failed = table(await export(name, works))
    expected = {
        "title": "Été",
        "artist": "齐白石",
        "entry": "007",
        "metadata.status": "paid",
        "status": "complete",
        "style": "impressionism",
        "aeki_overall": "81.5",
        "aansps_total": "7.1",
        "aansps_total_basis": "model fitted to people's ratings of other works",
        "aansps_mood": "6.5",
        "aansps_color": "",
        "attributes_basis": "model fitted to another model's labels",
    }
    assert {column: scored[column] for column in expected} == expected
    assert (failed["errors"], failed["late"]) == ("intake: the file is empty", "true")


async def test_a_row_has_what_people_and_screening_added(export):
    added = {
        "collection": "open-2027",
        "ineligible": "Late",
        "flags": [{"kind": "duplicate", "of": "work-4", "detail": "a copy of Harbour"}],
        "jury": {"mark": None, "marks": 0, "predicted": 6.9, "low": 6.1, "high": 7.7},
        "feedback": {
            "audience": "curator",
            "strength": {"about": "tone", "text": "Deep darks."},
            "next_step": None,
        },
    }
    [row] = table(await export("out.csv", [work(1, **added)]))
    expected = {
        "collection": "open-2027",
        "ineligible": "Late",
        "flags": "duplicate",
        "flag_details": "a copy of Harbour",
        "jury_mark": "",
        "jury_predicted": "6.9",
        "strength": "Deep darks.",
    }
    assert {column: row[column] for column in expected} == expected


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx", "out.html"])
async def test_a_file_to_send_on_has_no_local_path_and_no_secret(export, name):
    signed = "https://ann:SECRET@cdn.example/a/1.jpg?jwt=SECRET&hmac=SECRET"
    both = "1.jpg could be /home/SECRET dir/a/1.jpg or C:\\Users\\SECRET\\1.jpg: give its folder"
    metadata = {"scan": "/home/SECRET dir/1.jpg", "link": f"see {signed}", "size": "w/ 3/4 mount"}
    works = [
        work(1, source=signed, metadata=metadata),
        work(2, source="C:\\Users\\SECRET\\2.jpg"),
        failure(3, both, source="/home/SECRET/3.jpg"),
        failure(4, f"{signed} answered 403"),
    ]
    path = await export(name, works, Contents(show=["scan", "link", "size", "source", "errors"]))
    text = path.read_text("utf-8") if name == "out.html" else str(table(path))
    assert "SECRET" not in text
    for kept in ["https://cdn.example/a/1.jpg", "w/ 3/4 mount", "could be 1.jpg or 1.jpg: give"]:
        assert kept in text


async def test_no_csv_cell_starts_a_formula(export):
    works = [work(0, critique=text, metadata={"title": text, text: -5}) for text in TRICKY]
    rows = table(await export("out.csv", works))
    expected = [f"'{text}" for text in TRICKY[:4]] + TRICKY[4:]
    assert [row["title"] for row in rows] == [row["critique"] for row in rows] == expected
    assert rows[0]["'=1+1"] == "-5"


async def test_xlsx_text_stays_text_beside_its_thumbnail(export, image):
    works = [work(0, critique=text, metadata={text: "\x07"}, image=image) for text in TRICKY]
    path = await export("out.xlsx", [failure(1), *works])
    sheet = load_workbook(path).active
    assert [row["critique"].strip() for row in table(path)[1:]] == TRICKY
    assert {cell.data_type for row in sheet for cell in row} == {"s", "n"}
    assert [picture.anchor._from.row for picture in sheet._images] == list(range(2, 9))


async def test_the_html_file_stands_alone_and_shows_markup_as_text(export, image):
    markup = '"><script>alert(1)</script>'
    tricky = work(1, critique=markup, metadata={"title": markup, markup: "x"}, image=image)
    path = await export("out.html", [tricky, failure(2, markup)], Contents(show=[markup]))
    page = path.read_text("utf-8")
    assert "<script" not in page
    assert page.count("&lt;script&gt;") == 4
    assert re.findall(r'(?:src|href)="(.{15})', page) == ["data:image/jpeg"]
    assert "No person gave these scores" in page
    assert "/private/" not in page


async def test_json_lines_give_back_the_evaluations(export):
    works = [work(1, metadata={"title": "a\nb"}), failure(2)]
    lines = (await export("out.jsonl", works)).read_bytes().splitlines()
    assert [Evaluation.model_validate_json(line) for line in lines] == works


async def test_csv_memory_does_not_grow_with_the_works(export):
    one = work(1, critique="A long critique. " * 100)
    tracemalloc.start()
    path = await export("out.csv", (one for _ in range(2000)))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < path.stat().st_size / 5


async def test_a_failed_export_leaves_the_earlier_file(export, tmp_path):
    def interrupted():
        yield work(1)
        raise ServiceDown("gone")

    (tmp_path / "out.jsonl").write_text("earlier")
    with pytest.raises(ServiceDown):
        await export("out.jsonl", interrupted())
    assert (tmp_path / "out.jsonl").read_text() == "earlier"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["images", "out.jsonl"]


@pytest.mark.parametrize(
    ("name", "cause"),
    [("out.pdf", "must end in"), ("gone/out.csv", "no folder"), ("in.csv", "being read")],
)
def test_a_bad_destination_is_refused_before_any_work(tmp_path, name, cause):
    with pytest.raises(Misconfigured, match=cause):
        check_export(tmp_path / name, [str(tmp_path / "in.csv")])


async def test_many_pictures_stay_with_their_own_works(images):
    async def stream():
        for width in range(40, 0, -1):
            Image.new("RGB", (20 * width, 20)).save(file := io.BytesIO(), "PNG")
            jpeg, image = render(file.getvalue())
            if width % 7:
                await images.put_rendition(image.sha256, jpeg)
            yield work(width).model_copy(update={"image": image})

    await images.mark()
    widths = [
        (one.image.width // 20, [Image.open(io.BytesIO(jpeg)).width for jpeg in copies.values()])
        async for one, copies in with_copies(stream(), images, (800, 800))
    ]
    assert widths == [(n, [20 * n] if n % 7 else []) for n in range(40, 0, -1)]
