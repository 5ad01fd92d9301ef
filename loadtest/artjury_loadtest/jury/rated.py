"""Rated pictures as the stages would store them: an embedding and a total each."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch.nn import functional as F

from artjury.aansps.network import FEATURES
from artjury.aansps.scorer import Heads
from artjury.jury.consensus import Floats
from artjury.sources.table import read_table
from artjury.training.features import Extractor, View
from artjury.training.ridge import fit_scores
from artjury.vision.checkpoint import load_checkpoint
from artjury_contracts.failures import BadItem


class Rated(NamedTuple):
    name: str
    embeddings: Floats
    totals: Floats
    marks: Floats
    """(works, people)."""


def read_rated(table: Path, extractor: Extractor, *, panel: bool) -> Rated:
    """A table with `file`, and `mark` or a column for each person, with no gaps."""
    rows = read_table(table, "file")
    columns = [column for column in rows[0].cells if column != "file"] if panel else ["mark"]
    marks = np.array([[row.number(column) for column in columns] for row in rows], float)
    embeddings = extractor.embeddings([View(table.parent / row.text("file")) for row in rows])
    if np.isnan(marks).any() or embeddings.isnan().any():
        raise BadItem(f"Every row of {table} needs a picture that can be read, and its marks.")
    # The shipped total reads the embedding alone, so the backbone need not run.
    totals = Heads(load_checkpoint("aansps")).scores(F.pad(embeddings, (0, FEATURES)))[:, 0]
    name = table.stem if panel else table.absolute().parent.name
    return Rated(name, embeddings.numpy(), totals.numpy(), marks)


def with_total_from(rated: Rated, other: Rated) -> Rated:
    """In place of the shipped total, one that `train aansps` fits to the other's mean marks."""
    taught, unseen = (F.pad(torch.tensor(one.embeddings), (0, FEATURES)) for one in (other, rated))
    marks = torch.tensor(other.marks.mean(1, keepdims=True)).float()
    head = fit_scores(taught, marks, load_checkpoint("aansps").tensors["prompts"])
    return rated._replace(totals=head(unseen)[:, 0].numpy())
