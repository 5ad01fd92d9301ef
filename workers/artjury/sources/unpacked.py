"""The ZIPs that a command was given, as folders that last until the process ends."""

import atexit
import os
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import mkdtemp

from artjury.sources.archives import is_archive, unpack
from artjury.sources.folders import is_file, is_folder, is_hidden, walk
from artjury.sources.notices import Say
from artjury.sources.places import upload_at
from artjury_contracts.failures import BadItem
from artjury_contracts.upload import Upload


class Unpacked:
    """A file in a ZIP goes by `entries.zip/anna/1.jpg`, so that its id is the same in every run."""

    def __init__(self, encoding: str | None, say: Say) -> None:
        self._encoding = encoding
        self._say = say
        self._folders: dict[Path, Path] = {}
        self.problems: dict[Path, str] = {}
        self.tried: set[Path] = set()

    def expand(self, place: Path | str) -> Iterator[Path | str]:
        """A ZIP gives its folder, or itself if it has a problem. A folder brings its ZIPs."""
        if isinstance(place, Path) and is_archive(place) and is_file(place):
            yield self._unpack(place)
            return
        yield place
        if isinstance(place, Path) and is_folder(place):
            inside = (path for path in walk(place) if is_archive(path) and not is_hidden(path))
            yield from map(self._unpack, inside)

    def folders_of(self, places: Iterable[Path | str]) -> list[Path]:
        return [folder for archive, folder in self._folders.items() if archive in places]

    def shown(self, upload: Upload) -> Upload:
        if (source := self._named(upload.image)) == upload.image:
            return upload
        lasting = upload_at(source)
        return upload.model_copy(update={"id": lasting.id, "source": lasting.image})

    def say(self, notice: str) -> None:
        self._say(self._named(notice))

    def _named(self, text: str) -> str:
        for archive, folder in self._folders.items():
            text = text.replace(str(folder), str(archive))
        return text

    def _unpack(self, archive: Path) -> Path:
        if archive not in self.tried:
            self.tried.add(archive)
            atexit.register(shutil.rmtree, top := mkdtemp(prefix="artjury-"), ignore_errors=True)
            folder = Path(os.path.realpath(top), archive.stem.strip(".") or "zip")
            try:
                unpack(archive, folder, self._say, encoding=self._encoding)
                self._folders[archive] = folder
            except BadItem as error:
                self.problems[archive] = str(error)
        return self._folders.get(archive, archive)
