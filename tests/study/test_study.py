"""The `study` commands, against the stand-in provider."""

import csv
import zipfile

import openpyxl
import pytest

from artjury.cli import study as command
from artjury.study.record import Condition, StudyRecord
from artjury.study.sheet import DIMENSIONS, items, read_marks
from artjury_contracts.failures import BadItem, Misconfigured
from artjury_loadtest.bench.pictures import drawn
from artjury_loadtest.standin.faults import Fault
from artjury_loadtest.standin.server import StandIn

CALLS_A_WORK = 7


@pytest.fixture
async def server(monkeypatch):
    async with StandIn().serving() as server:
        monkeypatch.setenv("ARTJURY_LVLM__BASE_URL", server.url)
        monkeypatch.setenv("ARTJURY_WORKER__BACKOFF", "0.001")
        yield server


@pytest.fixture
def run(server, tmp_path):
    rows = ["file;Style;Beauty;half"]
    for number in range(4):
        (tmp_path / f"{number}.jpg").write_bytes(drawn(number, (64, 48)))
        rows.append(f"{number}.jpg;Baroque;{number},5;{'ab'[number % 2]}")
    (table := tmp_path / "works.csv").write_text("\n".join(rows))

    async def run(**options):
        given = {"lvlm": "openai", "anchor": "lvlm", "rating": "beauty", "group": "half"} | options
        status = await command.run(str(table), out=tmp_path / "study", **given)
        return status, StudyRecord.load(tmp_path / "study")

    return run


async def test_a_study_judges_each_work_under_four_different_prompts(run, server, tmp_path):
    prompts = []
    server.choose_fault = lambda asked: prompts.append(asked.prompt)
    status, record = await run()
    assert status == 0
    assert sorted(work.rating for work in record.works) == [0.5, 1.5, 2.5, 3.5]
    assert all(set(work.verdicts) == set(Condition) for work in record.works)
    rubrics = [prompt for prompt in prompts if "Sub_Scores" in prompt]
    uniform = [prompt for prompt in rubrics if prompt.count("weight 0.25") == 4]
    assert sorted("Style_Anchor" in prompt for prompt in uniform) == [False] * 4 + [True] * 4
    assert len(rubrics) - len(uniform) == 8
    page = (tmp_path / "study/report.html").read_text()
    for part in "human ratings", "Format compliance", "Style accuracy", "Not measured", "<img":
        assert part in page


async def test_a_larger_sample_asks_only_about_the_new_works(run, server):
    await run(limit=3)
    assert server.counts["ok"] == 3 * CALLS_A_WORK
    await run()
    assert server.counts["ok"] == 4 * CALLS_A_WORK


async def test_compliance_counts_the_first_reply_with_no_schema_and_no_second_try(run, server):
    def prose_without_a_schema(asked):
        return None if "response_format" in asked.body else Fault.FENCED

    server.choose_fault = prose_without_a_schema
    _, record = await run(limit=1)
    assert record.works[0].first_replies[Condition.FULL].format == "recoverable"
    assert server.counts.total() == CALLS_A_WORK


async def test_a_refusal_or_an_unreadable_file_is_listed_and_never_scored(run, server, tmp_path):
    (tmp_path / "2.jpg").write_text("<b>no picture</b>")
    server.choose_fault = lambda asked: (
        Fault.REFUSAL if "without assuming" in asked.prompt else None
    )
    status, record = await run()
    assert status == 1
    assert sorted(len(work.verdicts) for work in record.works) == [0, 3, 3, 3]
    page = (tmp_path / "study/report.html").read_text()
    assert "2.jpg" in page
    assert "refused" in page


async def test_a_mistake_in_the_command_costs_no_call(run, server):
    with pytest.raises(BadItem, match="The columns are: beauty, half"):
        await run(rating="liking")
    with pytest.raises(BadItem, match="not a number"):
        await run(rating="half")
    with pytest.raises(Misconfigured, match="needs an LVLM"):
        await run(lvlm="none")
    assert not server.counts


def codes(path):
    return [row[0].value for row in openpyxl.load_workbook(path).active.iter_rows(min_row=3)]


async def test_each_rater_gets_a_blind_sheet_in_an_order_of_their_own(run, tmp_path):
    _, record = await run()
    first, second = tmp_path / "first.xlsx", tmp_path / "second.xlsx"
    for path in first, second:
        command.sheet(tmp_path / "study", path)
    assert codes(first) != codes(second)
    assert sorted(codes(first)) == sorted(codes(second)) == sorted(items(record))
    with zipfile.ZipFile(first) as book:
        assert sum("media" in name for name in book.namelist()) == 4
        everything = b"".join(map(book.read, book.namelist()))
    assert not any(secret.encode() in everything for secret in [*Condition, "openai"])
    with pytest.raises(BadItem, match="File exists"):
        command.sheet(tmp_path / "study", first)


async def test_has_is_the_mean_mark_over_works_and_raters(run, tmp_path):
    _, record = await run()
    known = items(record)
    command.sheet(tmp_path / "study", first := tmp_path / "first.xlsx")
    book = openpyxl.load_workbook(first)
    for row in book.active.iter_rows(min_row=3):
        row[4].value = -1 if Condition.NAIVE in known[row[0].value].conditions else 1
        row[5].value = "+1"
    book.save(first)
    with (second := tmp_path / "second.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["Item", *DIMENSIONS], *([code, 0, ""] for code in known)])
    marks = read_marks(record, [first, second, first])
    assert sorted(marks[Condition.FULL, DIMENSIONS[0]]) == [0] * 4 + [1] * 4
    assert marks[Condition.NAIVE, DIMENSIONS[1]] == [1] * 4
    command.report(tmp_path / "study", first, second)
    page = (tmp_path / "study/report.html").read_text()
    assert ">-0.500<" in page.partition("equation 13")[2]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("CODE,2,1", "row 2: score alignment must be 1, 0 or -1"),
        ("CODE,yes,1", "not a number"),
        ("v0123456789,1,1", "no item of this study"),
        ("CODE,1,1\nCODE,0,0", "marked twice"),
        ("CODE,,", "no row is marked"),
    ],
)
async def test_a_badly_filled_sheet_is_refused_with_its_cause(run, tmp_path, rows, cause):
    _, record = await run(limit=1, rating=None)
    sheet = tmp_path / "sheet.csv"
    sheet.write_text(f"item,{','.join(DIMENSIONS)}\n{rows.replace('CODE', min(items(record)))}")
    with pytest.raises(BadItem, match=cause):
        read_marks(record, [sheet])
