"""A classifier that starts from a prior and pays for leaving it: for styles and for categories."""

from collections import Counter
from collections.abc import Callable, Sequence
from random import Random
from typing import NamedTuple, Self, TypeVar

import torch
from torch import Tensor
from torch.nn import functional as F

from artjury.aeki.style_logits import StyleLogits
from artjury.training.ridge import levelling
from artjury.vision.checkpoint import Head
from artjury_contracts.styles import Style

FOLDS = 5
# A lighter one forgets the classes without pictures, which no fold can show.
PENALTY = 0.06
# A class with fewer works than this keeps its natural, smaller weight.
FULL_CLASS = 100


class Examples(NamedTuple):
    embeddings: Tensor
    """(works, views, features). The first view is the work as it is."""
    labels: Tensor
    artists: Tensor

    def where(self, chosen: Tensor) -> Self:
        return type(self)(*(column[chosen] for column in self))


Classifier = TypeVar("Classifier", Head, StyleLogits)
Learner = Callable[[Examples], Head | StyleLogits]


def fit_classes(
    examples: Examples, prior: Classifier, penalty: Tensor | float = PENALTY
) -> Classifier:
    """A class without examples lives on its prior. Each class may have its own penalty."""
    works, views, width = examples.embeddings.shape
    seen = examples.embeddings.flatten(0, 1)
    centre, factors = seen.mean(0), levelling(seen, (0.5, 0.5), width // 2)
    x, start = (seen - centre) * factors, prior(seen)
    labels = examples.labels.repeat_interleave(views)
    shares = _shares(examples).repeat_interleave(views) / views
    change = torch.zeros(width, start.shape[1], requires_grad=True)

    def loss() -> Tensor:
        misses = F.cross_entropy(start + x @ change, labels, reduction="none")
        return misses @ shares + (penalty * change**2).sum() / works

    _minimise(loss, change)
    weight = change.detach() * factors[:, None]
    return prior.plus(Head.linear(weight, -centre @ weight))


def calibrate(logits: Tensor, examples: Examples) -> Tensor:
    """The factor for the logits after which the likeliest style is as often right as it claims.

    `logits` is (works, views, classes), from fits that saw nothing like each work. A work in none
    of the styles has no right answer, and does not count.
    """
    served, shares = slice(len(Style)), _shares(examples) * (examples.labels < len(Style))
    right = logits[..., served].argmax(2) == examples.labels[:, None]
    log_sharpness = torch.zeros((), requires_grad=True)

    def loss() -> Tensor:
        confidence = (logits * log_sharpness.exp()).softmax(2)[..., served].amax(2)
        gap = (confidence - right.float()).mean(1) @ shares
        # A few works, all named rightly, must not drive every confidence to 1.
        return gap**2 + 1 / len(right) * log_sharpness**2

    _minimise(loss, log_sharpness)
    return log_sharpness.detach().exp()


def share_right(logits: Tensor, examples: Examples) -> float:
    return float((logits.argmax(1) == examples.labels).float() @ _shares(examples))


def cross_validate(examples: Examples, fit: Learner) -> Tensor:
    """(works, views, classes): logits for each work, from a fit that saw none by its artist."""
    folds = deal_folds(examples.labels.tolist(), examples.artists.tolist())
    order, logits = folds.argsort(stable=True), []
    for fold in folds.unique():
        held = examples.embeddings[folds == fold]
        head = fit(examples.where(folds != fold))
        logits.append(head(held.flatten(0, 1)).unflatten(0, held.shape[:2]))
    return torch.cat(logits)[order.argsort()]


def deal_folds(labels: Sequence[int], artists: Sequence[int]) -> Tensor:
    """Each artist, the most prolific first, goes to the fold that most lacks their classes."""
    oeuvres: dict[int, Counter[int]] = {artist: Counter() for artist in artists}
    for label, artist in zip(labels, artists, strict=True):
        oeuvres[artist][label] += 1
    shuffled = Random(0).sample(list(oeuvres), len(oeuvres))
    held: list[Counter[int]] = [Counter() for _ in range(FOLDS)]
    folds = {}
    for artist in sorted(shuffled, key=lambda artist: -oeuvres[artist].total()):
        loads = [
            (sum(fold[k] * n for k, n in oeuvres[artist].items()), fold.total()) for fold in held
        ]
        folds[artist] = loads.index(min(loads))
        held[folds[artist]].update(oeuvres[artist])
    return torch.tensor([folds[artist] for artist in artists])


def _shares(examples: Examples) -> Tensor:
    """Classes count equally, and within one a prolific artist's works count for less each."""
    labels = examples.labels
    _, oeuvre, sizes = torch.stack([labels, examples.artists]).unique(
        dim=1, return_inverse=True, return_counts=True
    )
    shares = torch.rsqrt(sizes[oeuvre])
    shares *= (labels.bincount().clamp(max=FULL_CLASS) / labels.bincount(shares))[labels]
    return shares / shares.sum()


def _minimise(loss: Callable[[], Tensor], parameter: Tensor) -> None:
    optimiser = torch.optim.LBFGS(
        [parameter], max_iter=50, history_size=10, line_search_fn="strong_wolfe"
    )

    def step() -> Tensor:
        optimiser.zero_grad()
        value = loss()
        value.backward()
        return value.detach()

    optimiser.step(step)
