"""The fitting routines, on features whose truth is known."""

import math
from functools import partial

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from artjury.training.agreement import agreement, calibration_error
from artjury.training.attributes import fit_attributes
from artjury.training.classes import Examples, calibrate, cross_validate, deal_folds, fit_classes
from artjury.training.degraded_pairs import DegradedPairs, Pairs
from artjury.training.prompts import IDEAS
from artjury.training.ridge import fit_scores, ridge
from artjury.training.shipped_style import by_source
from artjury.training.total_head import Rated, choose_weights, fit_total, standardised
from artjury.vision.checkpoint import EMBEDDING, MEANING, Head


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def test_agreement_leaves_out_empty_cells():
    found = agreement([1, 2, 3, 10, 5], [2, 3, 4, 5, math.nan])
    assert found[:4] == pytest.approx((4, 7, 2, 1))
    assert found.plcc == pytest.approx(14 / math.sqrt(50 * 5))
    assert math.isnan(agreement([1, 2, 3], [4, 4, 4]).srocc)


def test_calibration_error_weighs_each_bins_gap_by_its_size():
    assert calibration_error([1, 1, 1, 0.25], [1, 1, 0, 1]) == pytest.approx((1 + 0.75) / 4)


@pytest.mark.parametrize("width", [5, 60], ids=["tall", "wide"])
def test_the_error_of_a_ridge_is_that_of_leaving_each_row_out(monkeypatch, width):
    monkeypatch.setattr("artjury.training.ridge.PENALTIES", torch.tensor([0.5]).double())
    x, y = torch.randn(20, width) / width**0.5, torch.randn(20, 1)
    misses = []
    for left_out in torch.eye(20).bool():
        fit = ridge(x[~left_out], y[~left_out])
        misses.append(x[left_out] @ fit.weight + fit.bias - y[left_out])
    expected = torch.cat(misses).square().mean().item()
    assert ridge(x, y).error.item() == pytest.approx(expected, rel=1e-3)


def test_each_score_is_learnt_from_its_own_filled_cells():
    causes = torch.randn(150, 3)
    features = causes @ torch.randn(3, EMBEDDING + 16) + torch.randn(150, EMBEDDING + 16)
    truth = 5 + causes
    scores = truth[:100].clone()
    scores[::2, 1] = scores[:, 2] = math.nan
    predicted = fit_scores(features[:100], scores, torch.randn(MEANING, 3))(features[100:])
    assert (predicted - truth[100:])[:, :2].abs().mean() < 0.15
    assert (predicted[:, 2] == 0).all()


MIXING = torch.randn(8, EMBEDDING, generator=torch.Generator().manual_seed(1)) / 100


def embedded(causes):
    return causes @ MIXING + torch.randn(len(causes), EMBEDDING) / 100


def test_the_total_follows_ratings_near_them_and_the_prompt_far_from_them():
    causes, varied = torch.randn(80, 8), torch.randn(300, 8)
    causes[:, 0] = 0
    rated, unrated = (
        Rated(embedded(causes), 5 + causes[:, 1] + causes[:, 2].abs()),
        embedded(varied),
    )
    head = fit_total(rated, standardised(MIXING.T, unrated)[:, 0], unrated)
    assert agreement(head(rated.embeddings)[:, 0], rated.marks).srocc > 0.9
    assert agreement(head(unrated)[:, 0], varied[:, 0]).srocc > 0.5


def test_the_mix_takes_up_the_idea_that_another_audience_marks_by():
    causes, others = torch.randn(2, 200, 8)
    rated = Rated(embedded(causes), causes[:, 7])
    audience = Rated(embedded(others), others[:, IDEAS.index("skill")])
    ideas = standardised(MIXING[: len(IDEAS)].T, rated.embeddings)
    weights = choose_weights(rated, [(rated, audience)], ideas, rated.embeddings)
    assert {idea for idea, weight in zip(IDEAS, weights, strict=True) if weight > 0.5} == {
        "skill",
        "atmosphere",
    }


def test_attributes_keep_the_artists_distance_from_the_total_on_later_pictures():
    def features(count):
        return torch.cat([embedded(torch.randn(count, 8)), torch.randn(count, 16)], 1)

    total = Head.linear(MIXING[:1].T * 6, torch.tensor([6.0]))
    before = features(40)
    degraded = DegradedPairs({}, Pairs(before, before, []))
    scores = fit_attributes(total, torch.randn(MEANING, 10), features(600), degraded)(features(500))
    gaps = scores[:, 1:] - scores[:, :1]
    assert gaps.std(0).tolist() == pytest.approx([0.5] * 10, abs=0.12)
    assert gaps.mean(0).abs().max() < 0.15


def test_a_source_is_judged_without_its_own_works_or_its_artists_elsewhere():
    examples = Examples(torch.zeros(4, 1, 1), torch.arange(4), torch.tensor([7, 8, 7, 9]))

    def tells_what_it_saw(part):
        return Head.linear(torch.zeros(1, 4), part.labels.bincount(minlength=4).float())

    seen = by_source(examples, "abbc", tells_what_it_saw).tolist()
    assert seen == [[0, 1, 0, 1], [0, 0, 0, 1], [0, 0, 0, 1], [1, 1, 1, 0]]


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 20)), min_size=1))
def test_no_artist_is_in_two_folds_and_no_fold_is_wasted(works):
    labels, artists = zip(*works, strict=True)
    folds = deal_folds(labels, artists).tolist()
    assert len(set(zip(artists, folds, strict=True))) == len(set(artists))
    assert len(set(folds)) == min(5, len(set(artists)))


def test_cross_validation_gives_each_work_its_own_row():
    examples = Examples(torch.randn(30, 2, 3), torch.arange(30) % 3, torch.arange(30) % 7)
    logits = cross_validate(examples, lambda _: Head.linear(torch.eye(3), torch.zeros(3)))
    assert torch.equal(logits, examples.embeddings)


def test_a_classifier_is_calibrated_and_keeps_a_class_that_it_never_saw():
    means = torch.randn(4, EMBEDDING) / EMBEDDING**0.5

    def works(count):
        """A third of the labels are at random."""
        true = torch.arange(count) % 3
        labels = true.where(torch.rand(count) > 1 / 3, torch.randint(3, [count]))
        return means[true] + 0.1 * torch.randn(count, EMBEDDING), labels

    (seen, labels), (later, answers) = works(240), works(900)
    overconfident = Head.linear(12 * means.T, torch.zeros(4))
    examples = Examples(seen[:, None], labels, torch.arange(240))
    fit = partial(fit_classes, prior=overconfident)
    head = fit(examples).times(calibrate(cross_validate(examples, fit), examples))

    def error(head):
        confidence, chosen = head(later).softmax(1).max(1)
        return calibration_error(confidence, chosen == answers)

    assert error(head) < 0.1 < 0.2 < error(overconfident)
    assert (head(means[3] + 0.1 * torch.randn(100, EMBEDDING)).argmax(1) == 3).float().mean() > 0.9
