import csv
import io
import re
import tracemalloc

import pytest
from openpyxl import load_workbook
from PIL import Image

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
    async def export(name, works):
        async def stream():
            for one in works:
                yield one

        await write_export(tmp_path / name, stream(), images)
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
        "aansps_total_basis": "human-rated",
        "aansps_mood": "6.5",
        "aansps_color": "",
        "attributes_basis": "model-labelled",
    }
    assert {column: scored[column] for column in expected} == expected
    assert (failed["errors"], failed["late"]) == ("intake: the file is empty", "true")


async def test_works_are_ranked_within_their_style(export):
    works = [work(1, total=5), work(2, total=8), work(3, total=8), work(4, total=2, style="cubism")]
    rows = table(await export("out.csv", [*works, failure(5)]))
    assert [row["aansps_rank_in_style"] for row in rows] == ["3", "1", "1", "1", ""]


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
    page = (await export("out.html", [tricky, failure(2, markup)])).read_text("utf-8")
    assert "<script" not in page
    assert page.count("&lt;script&gt;") == 5
    assert re.findall(r'(?:src|href)="(.{15})', page) == ["data:image/jpeg"]
    assert "Basis: human-rated" in page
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
