import numpy as np
import pytest

from artjury.jury.findings import explained
from artjury.jury.report import srocc
from artjury.jury.verdict import Given, Verdict
from artjury.jury.works import Work, Works
from tests.jury.pictures import SCALE, entries, made_up, sha256, verdict_on

VECTORS, TOTALS, MARKS = made_up(240)
ENTRIES = entries(VECTORS, TOTALS)
IDS = list(ENTRIES)


@pytest.fixture(scope="module")
def works():
    return Works(ENTRIES)


def column(verdict, name, ids=IDS):
    figures = verdict.figures(ids)
    return np.array([getattr(figures[id], name) for id in ids])


def test_the_prediction_starts_from_the_total_and_ends_against_it(works):
    assert srocc(column(verdict_on(works, MARKS, [0]), "predicted")[1:], TOTALS[1:]) > 0.9
    predicted = column(verdict_on(works, MARKS, range(40)), "predicted")[40:]
    assert srocc(predicted, TOTALS[40:]) < 0
    assert srocc(predicted, MARKS[40:]) > 0.75


@pytest.mark.parametrize("count", [10, 40, 160])
def test_the_interval_holds_four_marks_in_five(works, count):
    held = []
    for seed in range(12):
        marked, rest = np.split(np.random.default_rng(seed).permutation(240), [count])
        verdict = verdict_on(works, MARKS, marked)
        held.append(((column(verdict, "low") <= MARKS) & (column(verdict, "high") >= MARKS))[rest])
    assert 0.72 < np.mean(held) < 0.88


def test_the_report_tells_learning_from_chance(works):
    report = explained(verdict_on(works, MARKS, range(40)))
    assert report.learnt
    assert "predicted well" in report.findings[1]
    shuffles = [np.random.default_rng(seed).permutation(MARKS) for seed in range(20)]
    reports = [explained(verdict_on(works, marks, range(40))) for marks in shuffles]
    assert sum(one.findings[1].startswith("Nothing learnt") for one in reports) >= 19


def test_copies_of_a_picture_are_held_back_together():
    copies = {f"work-{n}": ENTRIES[f"work-{n // 4}"] for n in range(60)}
    marks = np.repeat(np.random.default_rng(1).uniform(*SCALE, 15), 4)
    assert explained(verdict_on(Works(copies), marks, range(60))).held_back.srocc < 0.5


def test_the_report_names_the_slip_and_the_juror_who_disagrees(works):
    marks = MARKS.copy()
    marks[slip := marks[:60].argmax()] = 1
    assert explained(verdict_on(works, marks, range(60))).differences[0].id == IDS[slip]
    panel = {"anna": MARKS, "ben": 0.8 * MARKS + 0.2, "cem": 0.9 * MARKS + 1, "dee": MARKS[::-1]}
    given = [Given(IDS[n], juror, panel[juror][n]) for juror in panel for n in range(60)]
    agreement = [juror.agreement for juror in explained(Verdict(works, given, SCALE)).jurors]
    assert min(agreement[:3]) > 0.8
    assert abs(agreement[3]) < 0.3


def test_marking_a_third_in_the_suggested_order_finds_the_best_tenth(works):
    marked = []
    while len(marked) < 80:
        rest = set(IDS) - {IDS[number] for number in marked}
        marked += map(IDS.index, verdict_on(works, MARKS, marked).suggested(rest, 10))
    assert len(set(marked)) == 80
    assert np.isin(np.argsort(MARKS)[-24:], marked).mean() > 0.9


def test_a_blank_page_is_suggested_last_and_the_ineligible_are_sorted_last():
    apart = {"work-0": "ineligible", "work-1": "blank"}
    works = Works({id: work._replace(apart=apart.get(id)) for id, work in ENTRIES.items()})
    verdict = verdict_on(works, MARKS, range(2, 30))
    assert verdict.suggested(IDS[1:], 500)[-1] == "work-1"
    assert verdict.ordered("predicted")[-2:] == verdict.ordered("mark")[-2:] == ["work-1", "work-0"]
    assert verdict.ordered("mark")[0] == IDS[2 + MARKS[2:30].argmax()]


def test_works_that_came_later_are_predicted_as_if_they_had_been_there():
    vectors, totals, marks = made_up(1000)
    everything = entries(vectors, totals)
    early = dict(sorted(everything.items(), key=lambda item: item[1].picture)[:900])
    grown, whole = Works(everything, earlier=Works(early)), Works(everything)
    first, second = (column(verdict_on(w, marks, range(50)), "predicted") for w in (grown, whole))
    assert first == pytest.approx(second, abs=1e-3)


def test_a_work_without_an_embedding_has_a_wider_interval_and_one_without_a_score_none():
    others = {
        "old": Work(sha256("old"), total=6, checkpoint="shipped"),
        "other": Work(sha256("other"), None, 6, "shipped", "another model", bytes(10)),
        "waiting": Work(sha256("waiting")),
    }
    verdict = verdict_on(Works(ENTRIES | others), MARKS, range(80))
    ids = [*IDS[80:], "old", "other"]
    widths = column(verdict, "high", ids) - column(verdict, "low", ids)
    assert widths[-2:].min() > 1.3 * np.median(widths)
    assert verdict.figures(["waiting", "unknown"]) == {}


@pytest.mark.parametrize("count", [0, 1, 2, 12])
@pytest.mark.parametrize("vector", [b"", bytes(128), b"\xff" * 128])
def test_works_and_marks_that_are_all_alike_give_that_mark(count, vector):
    works = Works(entries([vector] * count, [5.0] * count))
    verdict = verdict_on(works, [10] * count, range(count))
    assert {(j.mark, j.predicted) for j in verdict.figures(works.ids).values()} <= {(10, 10)}
    assert not explained(verdict).learnt
    assert sorted(verdict.suggested(works.ids, 20)) == works.ids
