"""The fitting routines, on features whose truth is known."""

import math
from functools import partial

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from artjury.training.agreement import agreement, calibration_error
from artjury.training.classes import (
    Examples,
    cross_validate,
    deal_folds,
    fit_classes,
    sharpness,
)
from artjury.training.full_size import fit_enlarger, with_full_size
from artjury.training.ridge import fit_scores, ridge
from artjury.training.teacher import fit_taught
from artjury.training.total_head import Background, fit_total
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


def seen_by_both(causes):
    """(works, 1, both embeddings). The served one is a noisy mixture of what the teacher sees."""
    mixing = torch.randn(causes.shape[1], EMBEDDING, generator=torch.Generator().manual_seed(1))
    served = causes @ mixing + torch.randn(len(causes), EMBEDDING)
    return torch.cat([served / 100, causes], 1)[:, None]


def test_the_total_follows_ratings_near_them_and_the_teachers_prompt_far_from_them():
    rated, unrated = torch.randn(80, 8), torch.randn(300, 8)
    rated[:, 0] = 0
    totals = 5 + rated[:, 1] + rated[:, 2].abs()
    rated, unrated = seen_by_both(rated), seen_by_both(unrated)
    head = fit_total(rated, totals, Background.of(unrated, torch.eye(4)[0]))
    assert agreement(head(rated[:, 0])[:, 0], totals).srocc > 0.95
    prompted = unrated[:, 0, EMBEDDING]
    assert agreement(head(unrated[:, 0])[:, 0], prompted).srocc > 0.5


def test_a_taught_head_learns_what_only_the_teachers_prior_knows(monkeypatch):
    monkeypatch.setattr("artjury.training.classes.PENALTY", 30)
    causes = torch.randn(500, 8)
    truth, embeddings = causes[:, :3].argmax(1), seen_by_both(causes)
    examples = Examples(embeddings[:300], torch.arange(300) % 3, torch.arange(300))
    blank = Head.linear(torch.zeros(1, 3), torch.zeros(3))
    knowing = Head.linear(4 * torch.eye(8, 3), torch.zeros(3))
    head = fit_taught(examples, blank, knowing)
    assert (head(embeddings[300:, 0]).argmax(1) == truth[300:]).float().mean() > 0.8


def test_a_full_size_view_undoes_what_shrinking_did_to_other_pictures():
    causes = torch.randn(200, 5)
    originals = causes @ torch.randn(5, EMBEDDING)
    thumbnails = originals + causes @ torch.randn(5, EMBEDDING) / 2 + torch.randn(EMBEDDING)
    enlarger = fit_enlarger(thumbnails[:100], originals[:100])
    small, full = with_full_size(thumbnails[100:, None], enlarger).unbind(1)
    assert torch.equal(small, thumbnails[100:])
    assert (full - originals[100:]).norm() < 0.02 * (small - originals[100:]).norm()


def test_more_works_join_only_the_part_that_holds_their_artist():
    part = Examples(torch.zeros(2, 1, 1), torch.tensor([0, 1]), torch.tensor([7, 8]))
    more = Examples(torch.ones(3, 1, 1), torch.tensor([2, 3, 4]), torch.tensor([9, 8, 9]))
    assert part.joined(more).labels.tolist() == [0, 1, 3]


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 20)), min_size=1), st.integers())
def test_no_artist_is_in_two_folds_and_no_fold_is_wasted(works, seed):
    labels, artists = zip(*works, strict=True)
    folds = deal_folds(labels, artists, seed).tolist()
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
    head = fit(examples).times(sharpness(examples, fit))

    def error(head):
        confidence, chosen = head(later).softmax(1).max(1)
        return calibration_error(confidence, chosen == answers)

    assert error(head) < 0.1 < 0.2 < error(overconfident)
    assert (head(means[3] + 0.1 * torch.randn(100, EMBEDDING)).argmax(1) == 3).float().mean() > 0.9
