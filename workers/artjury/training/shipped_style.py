"""The shipped style head: from labelled thumbnails, more by their artists, and the teacher."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor

from artjury.aeki.anchor import Looks
from artjury.checkpoint import EMBEDDING, MEANING, Head
from artjury.training.classes import Examples
from artjury.training.datasets import Work
from artjury.training.degradations import rephotograph, thumbnail
from artjury.training.features import View
from artjury.training.full_size import fit_enlarger, with_full_size
from artjury.training.run import Run
from artjury.training.teacher import beside, fit_taught
from artjury.training.train_style import look
from artjury.vision.embedder import LARGE

# The cosine above which two files show one painting.
_SAME_PICTURE = 0.97


class Syllabus(NamedTuple):
    listed: Examples
    """The table's works, which alone are measured."""
    more: Examples
    unrated: Tensor
    """The listed works' real views, each beside the teacher's embedding of the whole work."""

    def fit(self, prior: Head, teachers_prior: Head) -> Callable[[Examples], Looks]:
        return lambda part: fit_taught(part.joined(self.more), prior, teachers_prior)


def syllabus(run: Run, listed: list[Work], more: list[Work], originals: Sequence[Path]) -> Syllabus:
    """`originals` are any paintings at a size that people upload."""
    works, examples = look(run, listed + more)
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
    unrated = measured.embeddings[:, :-1].clone()
    # A second look at a resampled work must not see the original.
    resampled = [View(path, rephotograph, 1) for path in paths if path in in_table]
    measured.embeddings[:, 1, EMBEDDING:] = run.extractor.embeddings(resampled, LARGE)
    return Syllabus(measured, examples.where(is_new), unrated)
