import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from artjury.jury.consensus import Marks, combine
from artjury.jury.report import srocc
from artjury.jury.scale import steps


def marks_of(*jurors):
    """Each juror is a dict from work to mark."""
    rows = [(w, j, mark) for j, marks in enumerate(jurors) for w, mark in marks.items()]
    work, juror, value = map(np.array, zip(*rows, strict=True))
    return Marks(np.unique(work, return_inverse=True)[1], juror, value.astype(float))


def test_a_lone_jurors_marks_stand_as_given():
    assert combine(marks_of({0: 3, 1: 9.5, 2: 4})).mark.tolist() == [3, 9.5, 4]


def test_it_does_not_matter_whether_a_work_met_the_harsh_juror_or_the_timid_one():
    merit = np.random.default_rng(0).normal(size=90)
    harsh = {work: 3 + 1.5 * merit[work] for work in range(60)}
    timid = {work: 8 + 0.5 * merit[work] for work in range(30, 90)}
    marks = marks_of(harsh, timid)
    found = combine(marks)
    assert srocc(np.bincount(marks.work, marks.value) / found.jurors, merit) < 0.7
    assert srocc(found.mark, merit) > 0.99
    assert found.harshness == pytest.approx([2.5, -2.5], abs=0.2)
    assert found.range[0] / found.range[1] == pytest.approx(3, abs=0.6)


def test_a_juror_who_saw_only_the_finalists_does_not_pull_them_down():
    chance = np.random.default_rng(0)
    merit = 5 + np.sort(chance.normal(size=100))
    first, final = (merit + 0.3 * chance.normal(size=100) for _ in range(2))
    found = combine(marks_of(dict(enumerate(first)), {w: final[w] for w in range(80, 100)}))
    assert final[80:].mean() - first.mean() > 1.2
    assert found.mark[80:].mean() == pytest.approx(merit[80:].mean(), abs=0.25)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.lists(
        st.dictionaries(st.integers(0, 7), st.integers(1, 5), min_size=1), min_size=1, max_size=5
    )
)
def test_any_marks_give_finite_figures_that_keep_each_jurors_order_on_any_scale(jurors):
    marks = marks_of(*jurors)
    found = combine(marks)
    assert np.isfinite(found.mark).all()
    assert (found.range > 0).all()
    stretched = combine(marks._replace(value=25 * marks.value - 25))
    assert stretched.mark == pytest.approx(25 * found.mark - 25, abs=1e-4)


@pytest.mark.parametrize(
    ("scale", "keys"),
    [((1, 10), "1234567890"), ((0, 4), "01234"), ((0, 100), "0123456789q"), ((-2, 2), "qw012")],
)
def test_a_mark_that_is_a_digit_has_that_key(scale, keys):
    assert "".join(step.key for step in steps(*scale)) == keys


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.integers(-200, 200), st.integers(1, 400), st.sampled_from([1, 2, 10, 0.1]))
def test_every_scale_has_its_ends_and_a_key_for_each_step(low, width, parts):
    low, high = low / parts, (low + width) / parts
    marks, keys = zip(*steps(low, high), strict=True)
    assert (marks[0], marks[-1]) == (low, high)
    assert len(set(keys) - set("acz")) == len(marks) <= 21
