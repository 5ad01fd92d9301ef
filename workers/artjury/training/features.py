"""Features of pictures, each computed once and kept, so that a stopped run goes on from there."""

import hashlib
import io
import sqlite3
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from random import Random
from typing import NamedTuple, TypeVar

import torch
from PIL import Image
from rich.console import Console
from rich.progress import track
from torch import Tensor

from artjury.aansps.backbone import Backbone
from artjury.aansps.network import FEATURES
from artjury.pictures.rendition import render
from artjury.settings.models import ModelSettings
from artjury.training.degradations import Method, rephotograph
from artjury.training.text_tower import load_text_tower
from artjury.vision.embedder import SERVED, Embedder
from artjury_contracts.failures import BadItem

CONSOLE = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
_CHUNK = 64

T = TypeVar("T")


class View(NamedTuple):
    """A picture as it is, or altered. The same view always gives the same rendition."""

    path: Path
    method: Method | None = None
    strength: float = 0

    def jpeg(self) -> bytes:
        jpeg = render(self.path).jpeg
        if self.method is None:
            return jpeg
        altered = io.BytesIO()
        picture = self.method(Image.open(io.BytesIO(jpeg)), self.strength, Random(jpeg))
        picture.save(altered, "BMP")
        return render(altered.getvalue()).jpeg

    def key(self) -> str:
        """By content, so a file that was moved is found again and one that was edited is not."""
        with self.path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        return f"{digest} {self.method.__name__} {self.strength}" if self.method else digest


class _Model(NamedTuple):
    name: str
    width: int
    run: Callable[[list[bytes]], Tensor]


class Extractor:
    """A picture that cannot be read gives a row of NaN, and its cause is put in `problems`."""

    def __init__(self, settings: ModelSettings, data_dir: Path) -> None:
        self.settings = settings
        self.folder = data_dir / "training"
        self.problems: dict[Path, str] = {}
        self._siglip = _Model(
            SERVED.name, 2 * SERVED.width, lambda jpegs: torch.tensor(self.embedder.embed(jpegs))
        )
        self._b4 = _Model(Backbone.name, FEATURES, lambda jpegs: self.backbone.features(jpegs))

    @cached_property
    def embedder(self) -> Embedder:
        return Embedder.load(self.settings)

    @cached_property
    def backbone(self) -> Backbone:
        return Backbone.load(self.settings)

    def embeddings(self, views: Sequence[View]) -> Tensor:
        """What the style head reads."""
        return self._extract(views, [self._siglip])

    def two_views(self, paths: Sequence[Path]) -> Tensor:
        """(N, 2, width): the embedding of each picture as it is, and rephotographed."""
        views = [view for path in paths for view in (View(path), View(path, rephotograph, 1))]
        return torch.unflatten(self.embeddings(views), 0, (len(paths), 2))

    def features(self, views: Sequence[View]) -> Tensor:
        """What the scorer reads: the embedding, then the backbone's features."""
        return self._extract(views, [self._siglip, self._b4])

    def texts(self, texts: Sequence[str]) -> Tensor:
        """A unit vector for each, in the space of the embedding's first half."""
        name = f"{SERVED.repository} text"
        with closing(self._open_cache()) as cache:
            found = _read(cache, name, texts)
            if new := sorted(set(texts) - found.keys()):
                found.update(zip(new, load_text_tower()(new), strict=True))
                _write(cache, name, [(text, found[text]) for text in new])
        return torch.stack([found[text] for text in texts])

    def _extract(self, views: Sequence[View], models: list[_Model]) -> Tensor:
        rows = [torch.full((len(views), model.width), torch.nan) for model in models]
        starts = range(0, len(views), _CHUNK)
        with closing(self._open_cache()) as cache, ThreadPoolExecutor(4) as pool:
            for start in track(starts, f"Looking at {len(views)} pictures", console=CONSOLE):
                chunk = views[start : start + _CHUNK]
                keys = dict(zip(chunk, pool.map(self._guarded(View.key), chunk), strict=True))
                jpegs: dict[View, bytes | None] = {}
                for model, filled in zip(models, rows, strict=True):
                    found = self._look(cache, pool, model, keys, jpegs)
                    for row, view in enumerate(chunk, start):
                        filled[row] = found.get(view, torch.nan)
        return torch.cat(rows, 1)

    def _look(
        self,
        cache: sqlite3.Connection,
        pool: ThreadPoolExecutor,
        model: _Model,
        keys: dict[View, str | None],
        jpegs: dict[View, bytes | None],
    ) -> dict[View, Tensor]:
        """Renditions that had to be made are left in `jpegs` for the next model."""
        name = f"{model.name} {self.settings.precision} {version('artjury')}"
        stored = _read(cache, name, filter(None, keys.values()))
        found = {view: stored[key] for view, key in keys.items() if key in stored}
        new = [view for view, key in keys.items() if key and not (view in found or view in jpegs)]
        jpegs.update(zip(new, pool.map(self._guarded(View.jpeg), new), strict=True))
        if wanted := {view: jpeg for view, jpeg in jpegs.items() if jpeg and view not in found}:
            found.update(zip(wanted, model.run(list(wanted.values())), strict=True))
            _write(cache, name, [(keys[view], found[view]) for view in wanted])
        return found

    def _guarded(self, read: Callable[[View], T]) -> Callable[[View], T | None]:
        def attempt(view: View) -> T | None:
            try:
                return read(view)
            except (BadItem, OSError) as error:
                self.problems[view.path] = str(error)
                return None

        return attempt

    def _open_cache(self) -> sqlite3.Connection:
        self.folder.mkdir(parents=True, exist_ok=True)
        cache = sqlite3.connect(self.folder / "features.sqlite", timeout=60)
        cache.execute(
            "CREATE TABLE IF NOT EXISTS features (model, picture, vector, UNIQUE (model, picture))"
        )
        return cache


def _read(cache: sqlite3.Connection, model: str, keys: Iterable[str]) -> dict[str, Tensor]:
    query = "SELECT vector FROM features WHERE model = ? AND picture = ?"
    return {
        key: torch.frombuffer(bytearray(stored[0]), dtype=torch.float32)
        for key in keys
        if (stored := cache.execute(query, (model, key)).fetchone())
    }


def _write(cache: sqlite3.Connection, model: str, rows: list[tuple[str | None, Tensor]]) -> None:
    with cache:
        cache.executemany(
            "INSERT OR REPLACE INTO features VALUES (?, ?, ?)",
            [(model, key, vector.numpy().tobytes()) for key, vector in rows],
        )
