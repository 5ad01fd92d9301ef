import math

import pytest

from artjury.study.findings import confusion, correlation
from artjury.study.record import Condition, StudiedWork, Verdict
from artjury_contracts.evaluation import StyleAnchor
from artjury_contracts.styles import Style


def rated(rating, full, naive):
    scores = {Condition.FULL: full, Condition.NAIVE: naive}
    verdicts = {condition: Verdict(score=score, text="") for condition, score in scores.items()}
    return StudiedWork(source="", rating=rating, verdicts=verdicts)


def test_a_correlation_leaves_out_missing_scores_and_compares_on_shared_works():
    works = [rated(n, n * n, 90 - n) for n in range(9)] + [rated(9, -1, None)]
    naive = correlation(works, Condition.NAIVE)
    assert (naive.works, naive.srocc, naive.gain) == pytest.approx((9, -1, 2))
    assert naive.gain_interval == pytest.approx((2, 2))
    full = correlation(works, Condition.FULL)
    assert full.srocc == pytest.approx(1 - 6 * 90 / (10 * 99))
    assert full.interval[0] < full.srocc < full.interval[1]


@pytest.mark.parametrize("naive", [None, 85])
def test_scores_that_are_absent_or_all_alike_give_no_figure(naive):
    found = correlation([rated(n, n, naive) for n in range(5)], Condition.NAIVE)
    assert all(map(math.isnan, [found.srocc, found.gain, *found.interval]))


def test_the_confusion_matrix_has_references_in_rows_and_a_column_for_no_label():
    pairs = [("baroque", "baroque"), ("baroque", "cubism"), ("cubism", None), (None, "cubism")]
    counts = confusion(
        [
            StudiedWork(
                source="", style=s, anchor=StyleAnchor(label=label, confidence=1, uncertain=False)
            )
            for s, label in pairs
        ]
    )
    baroque, cubism = map(list(Style).index, [Style.BAROQUE, Style.CUBISM])
    assert counts.sum() == 3
    assert counts[baroque, baroque] == counts[baroque, cubism] == counts[cubism, -1] == 1
