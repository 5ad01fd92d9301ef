import asyncio
import csv
import json
import subprocess
import sys

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from artjury.cli.main import app
from artjury.service.mark_tables import read_marks_table
from artjury.settings.load import load_settings
from artjury.stages.resources import Resources
from artjury_contracts.failures import BadItem
from tests.jury.pictures import stored


@pytest.fixture
def marks(tmp_path, monkeypatch):
    """What a juror would give the 60 works of the collection `class`."""

    async def fill():
        async with Resources(load_settings()) as resources:
            return await stored(resources.store, 60, collection="class")

    monkeypatch.chdir(tmp_path)
    return asyncio.run(fill())


@pytest.fixture
def run(capsys):
    def run(*words):
        app([*words, "--collection", "class"], result_action="return_value", exit_on_error=False)
        return capsys.readouterr()

    return run


def table(rows, name="marks.csv"):
    with open(name, "w", newline="", encoding="utf-8") as file:  # noqa: PTH123
        csv.writer(file).writerows(rows)
    return name


def juries(run, tmp_path, *options):
    run("export", "out.jsonl", *options)
    lines = (tmp_path / "out.jsonl").read_text().splitlines()
    return {work["id"]: work["jury"] for work in map(json.loads, lines)}


def test_forty_marks_are_imported_learnt_from_and_exported(marks, run, tmp_path):
    assert set(juries(run, tmp_path).values()) == {None}
    assert "Nothing learnt" in run("marks", "report").out
    assert len(run("marks", "next", "--count", "7").out.split()) == 7

    name = table([("File", "Mark"), *((f"{n}.JPG", 10 * marks[n]) for n in range(40))])
    assert "40 new" in run("marks", "import", name, "--scale", "10", "100").out
    before = juries(run, tmp_path)
    assert before["work-3"]["mark"] == pytest.approx(10 * marks[3])
    assert (before["work-50"]["mark"], before["work-50"]["marks"]) == (None, 0)
    assert (
        10 <= before["work-50"]["low"] < before["work-50"]["predicted"] < before["work-50"]["high"]
    )
    assert "0 new, 0 changed, 40 as before" in run("marks", "import", name).out
    assert juries(run, tmp_path) == before

    assert "predicted well" in run("marks", "report").out
    assert set(run("marks", "next", "--count", "99").out.split()) == {
        f"work-{n}" for n in range(40, 60)
    }
    best = juries(run, tmp_path, "--sort", "predicted", "--unmarked", "--top", "3")
    unmarked = [id for id in before if before[id]["mark"] is None]
    assert list(best) == sorted(unmarked, key=lambda id: -before[id]["predicted"])[:3]
    assert set(juries(run, tmp_path, "--min-mark", "70")) == {
        f"work-{n}" for n in range(40) if marks[n] >= 7
    }


def test_each_bad_row_is_named_and_the_others_count(marks, run):
    rows = [
        ("id", "juror", "mark", "comment"),
        ("work-0", "Anna", "7,5", "=Bold"),
        ("work-1", "Anna", "11", ""),
        ("work-2", "Anna", "good", ""),
        ("work-99", "Anna", "3", ""),
        ("work-3", "Anna", "", ""),
        ("work-4", "Anna", "2", ""),
        ("work-4", "anna ", "4", ""),
    ]
    out, err = run("marks", "import", table(rows), "--scale", "1", "10")
    assert out.startswith("2 marks of 2 works")
    assert sorted(err.splitlines()) == [
        "marks.csv, row 3: 11 is outside the scale of 1 to 10",
        "marks.csv, row 4: mark is 'good', not a number",
        "marks.csv, row 5: class has no work with the id work-99",
        "marks.csv, row 7: anna marks this work again at marks.csv, row 8, which counts",
    ]
    with pytest.raises(BadItem, match="No mark was imported"):
        run("marks", "import", table(rows[:1] + rows[2:5]))
    with pytest.raises(BadItem, match="lowest mark must be below"):
        run("marks", "import", table(rows), "--scale", "5", "-5")


def test_a_workbook_with_a_column_for_each_juror(marks, run, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["File", "Title", "Age", "Phone", "Anna", "Anna comment", "Ben", "Average"])
    book.active.append(["0.jpg", "Boats", 9, 5550100, 4, "+ Lively", 2, 3])
    book.active.append(["1.jpg", "Cats", 8, 5550101, None, None, 5, 5])
    book.save("panel.xlsx")
    out, err = run("marks", "import", "panel.xlsx", "--scale", "1", "10")
    assert out.startswith("3 marks of 2 works by Anna, Ben:")
    assert [line.split()[4] for line in err.splitlines()] == ["Age:", "Phone:", "Average:"]

    run("marks", "export", "each.csv", "--by-juror")
    assert "work-0,0.jpg,Anna,4.0,'+ Lively" in (tmp_path / "each.csv").read_text()
    assert "3 as before" in run("marks", "import", "each.csv").out


def test_beside_a_juror_column_the_one_column_of_numbers_is_the_mark(marks, run):
    rows = [("id", "Judge", "Points"), ("work-0", 1, 7), ("work-0", 2, 4)]
    assert run("marks", "import", table(rows)).out.startswith("2 marks of 1 work by 1, 2:")
    with pytest.raises(BadItem, match="Which of colour, line is the mark"):
        run("marks", "import", table([("id", "judge", "colour", "line"), ("work-0", "A", 7, 4)]))


def test_marks_on_another_scale_are_converted(marks, run, tmp_path):
    run("marks", "import", table([("id", "mark"), ("work-0", 1)]), "--scale", "0", "4")
    second = table([("id", "score"), ("work-1", 75)])
    assert "scale of 0 to 4" in run("marks", "import", second, "--scale", "0", "100").out
    assert [jury["mark"] for jury in juries(run, tmp_path, "--marked").values()] == [1, 3]


def test_a_collection_without_works_names_those_that_have_some(marks):
    with pytest.raises(BadItem, match=r"default has no works.*--collection: class"):
        app(["marks", "report"], exit_on_error=False)


def test_the_jury_needs_no_torch():
    imports = "import sys, artjury.cli.marks, artjury.web.app; sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", imports], check=True)


CELLS = st.sampled_from(["", "3", "4,5", "-", "12", "nan", "1e999", "x", '"', "a.jpg", "=1"])
HEADERS = st.lists(
    st.sampled_from(["id", "mark", "juror", "comment", "Anna", "", "score"]), max_size=4
)


@settings(max_examples=80, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(HEADERS, st.lists(st.lists(CELLS, max_size=6), max_size=5))
def test_any_table_gives_finite_marks_or_a_plain_error(tmp_path, header, rows):
    path = table([["file", *header], *rows], tmp_path / "any.csv")
    try:
        written = read_marks_table(path, (1, 5), lambda _: None)
    except BadItem:
        return
    assert {mark.value for mark in written} <= {None, 3, 4.5, 12}
