"""A folder of real pictures as labelled entries, with planted ones added.

    art/SOURCE/  drawings/SOURCE/  photographs/SOURCE/  graphics/SOURCE/

Drawings are black lines on white. Graphics are advertisements, charts and the like.
"""

from collections.abc import Iterable
from pathlib import Path
from random import Random
from typing import NamedTuple

from PIL import Image

from artjury.screening.cues import Floats
from artjury.screening.flags import SMALLEST_SIDE
from artjury.training.degradations import Method, defocus, motion_blur
from artjury.training.features import Extractor, View
from artjury.training.screening import planting
from artjury.training.screening.scenes import framing
from artjury_contracts.failures import Misconfigured
from artjury_contracts.flags import FlagKind


class Entry(NamedTuple):
    view: View
    group: str
    """Its source, or how it was planted."""
    kind: FlagKind | None
    """The flag that it should get."""


class Corpus:
    def __init__(self, folder: Path) -> None:
        self.drawings, self.photographs = _found(folder, "drawings"), _found(folder, "photographs")
        self._art = _found(folder, "art") + self.drawings
        self._not_art = self.photographs + _found(folder, "graphics")
        self.full_size = [path for path in self._art if _long_side(path) >= SMALLEST_SIDE]

    def to_fit(self) -> list[Entry]:
        art = self.full_size
        return [
            *self.real(),
            *planted(art, framing(self.photographs), "framed", 400),
            *planted(art, planting.softened, "blurred", 40),
            *planted(art, planting.shaken, "blurred", 20),
            *planted(self.drawings, planting.pencilled, None, 40),
            *planted(art, planting.with_margin, None, 50),
        ]

    def to_fit_by_pixels(self) -> list[Entry]:
        """These need no embedding, so there can be more."""
        art = self.full_size
        return [
            *self.real(),
            *planted(art, planting.softened, "blurred", 500),
            *planted(art, planting.shaken, "blurred", 350),
            *planted(art, planting.enlarged, "blurred", 120),
            *planted(art, planting.empty_page, "blank", 300),
            *planted(art, planting.grainy_page, "blank", 120),
            *planted(self.drawings, planting.pencilled, None, 250),
            *planted([p for p in art if p not in self.drawings], planting.colour_field, None, 120),
            *planted(art, planting.resaved, None, 150),
        ]

    def faults_to_measure(self) -> list[Entry]:
        """Two of the blurs are of kinds that are never fitted to."""
        art = self.full_size
        return [
            *planted(art, framing(self.photographs), "framed", 70),
            *planted(art, planting.softened, "blurred", 20),
            *planted(art, defocus, "blurred", 20),
            *planted(art, motion_blur, "blurred", 20),
            *planted(art, planting.empty_page, "blank", 20),
            *planted(art, planting.shrunk, "small", 10),
            *planted(self.drawings, planting.pencilled, None, 15),
        ]

    def copies(self) -> list[Entry]:
        return [
            entry
            for method in planting.COPYING
            for entry in planted(self.full_size, method, "duplicate", 25)
        ]

    def real(self) -> list[Entry]:
        return [Entry(View(path), path.parent.name, None) for path in self._art] + [
            Entry(View(path), path.parent.name, "not_artwork") for path in self._not_art
        ]


def planted(paths: list[Path], method: Method, kind: FlagKind | None, count: int) -> list[Entry]:
    name = method.__name__
    chosen = Random(name).sample(paths, len(paths))[:count]
    return [Entry(View(path, method, 0.6), name.replace("_", " "), kind) for path in chosen]


def views(entries: Iterable[Entry]) -> list[View]:
    return [entry.view for entry in entries]


def embeddings_of(entries: list[Entry], extractor: Extractor) -> Floats:
    embeddings = extractor.embeddings(views(entries)).numpy()
    for path, cause in extractor.problems.items():
        raise Misconfigured(f"{path}: {cause}")
    return embeddings


def _found(folder: Path, name: str) -> list[Path]:
    paths = sorted(path for path in folder.glob(f"{name}/*/[!.]*") if path.is_file())
    if not paths:
        raise Misconfigured(f"{folder / name} needs a folder of pictures for each source.")
    return paths


def _long_side(path: Path) -> int:
    try:
        with Image.open(path) as picture:
            return max(picture.size)
    except OSError as error:
        raise Misconfigured(f"{path} is not a picture: {error}") from None
