"""The shipped style head: from labelled thumbnails, more by their artists, and the teacher."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import torch

from artjury.checkpoint import MEANING, Head
from artjury.training.classes import Examples, Fit
from artjury.training.datasets import Work
from artjury.training.degradations import thumbnail
from artjury.training.features import View
from artjury.training.full_size import fit_enlarger, with_full_size
from artjury.training.run import Run
from artjury.training.teacher import beside, fit_taught
from artjury.training.train_style import look

# The cosine above which two files show one painting.
_SAME_PICTURE = 0.97


class Syllabus(NamedTuple):
    listed: Examples
    """The table's works, which alone are measured."""
    more: Examples

    def fit(self, prior: Head, teachers_prior: Head) -> Fit:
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
    is_listed = torch.tensor([work in listed for work in works])
    meanings = views[:, 0, :MEANING]
    is_new = (meanings @ meanings[is_listed].T).amax(1) < _SAME_PICTURE
    run.say(f"{int(is_new.sum())} more works join their artists' folds, and are not measured.")
    return Syllabus(examples.where(is_listed), examples.where(is_new))
