"""The shipped style head: from labelled thumbnails, more by their artists, and the teacher."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor

from artjury.training.classes import Examples
from artjury.training.datasets import LabelledWork
from artjury.training.degradations import thumbnail
from artjury.training.features import View
from artjury.training.full_size import fit_enlarger, with_full_size
from artjury.training.run import Run
from artjury.training.teacher import beside, fit_taught
from artjury.training.train_style import examples_of
from artjury.vision.checkpoint import MEANING, Head

# The cosine above which two files show one painting.
_SAME_PICTURE = 0.97


class StyleData(NamedTuple):
    listed: Examples
    """The table's works, which alone are measured."""
    more: Examples
    unrated: Tensor
    """The listed works' real views, each beside the teacher's embedding of the whole work."""

    def fit(self, prior: Head, teachers_prior: Head) -> Callable[[Examples], Head]:
        return lambda part: fit_taught(part.joined(self.more), prior, teachers_prior)


def style_data(
    run: Run, listed: list[LabelledWork], more: list[LabelledWork], originals: Sequence[Path]
) -> StyleData:
    """`originals` are any paintings at a size that people upload."""
    works, examples = examples_of(run, listed + more)
    enlarger = fit_enlarger(
        run.extractor.embeddings([View(path, thumbnail) for path in originals]),
        run.extractor.embeddings([View(path) for path in originals]),
    )
    views = with_full_size(examples.embeddings, enlarger)
    paths = [work.path for work in works if work.path]
    examples = examples._replace(embeddings=beside(views, paths, run.extractor))
    in_table = {work.path for work in listed}
    is_listed = torch.tensor([path in in_table for path in paths])
    meanings = views[:, 0, :MEANING]
    is_new = (meanings @ meanings[is_listed].T).amax(1) < _SAME_PICTURE
    run.say(f"{int(is_new.sum())} more works join their artists' folds, and are not measured.")
    measured = examples.where(is_listed)
    # The last view was estimated from `originals`, on which the total is measured.
    return StyleData(measured, examples.where(is_new), measured.embeddings[:, :-1])
