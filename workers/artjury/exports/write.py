"""Writes an export in the format that its ending names."""

import os
from collections.abc import AsyncIterable, AsyncIterator, Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

from artjury.exports.page import Contents, write_html
from artjury.exports.spreadsheets import write_csv, write_xlsx
from artjury.storage.images import ImageStore
from artjury_contracts.evaluation import Evaluation
from artjury_contracts.failures import Misconfigured

ENDINGS = (".csv", ".xlsx", ".jsonl", ".html")


def check_export(path: Path, sources: Iterable[str] = ()) -> None:
    """Raises `Misconfigured` now for what would otherwise fail after all the work."""
    if path.suffix.lower() not in ENDINGS:
        raise Misconfigured(f"{path} must end in one of {', '.join(ENDINGS)}")
    if path.is_dir():
        raise Misconfigured(f"{path} is a folder")
    if not path.parent.is_dir():
        raise Misconfigured(f"There is no folder {path.parent} to put {path.name} in")
    if not os.access(path.parent, os.W_OK):
        raise Misconfigured(f"The folder {path.parent} cannot be written to")
    if os.path.realpath(path) in map(os.path.realpath, sources):
        raise Misconfigured(f"{path} is the catalogue being read: give the export another name")


async def write_export(
    path: Path,
    evaluations: AsyncIterable[Evaluation],
    images: ImageStore,
    contents: Contents | None = None,
) -> int:
    """Returns how many were written. The file appears whole, or an earlier one stays as it was."""
    check_export(path)
    count = 0

    async def counted() -> AsyncIterator[Evaluation]:
        nonlocal count
        async for evaluation in evaluations:
            count += 1
            yield evaluation

    try:
        with TemporaryDirectory(prefix=".artjury-", dir=path.parent) as scratch:
            draft = Path(scratch, "export")
            match path.suffix.lower():
                case ".csv":
                    await write_csv(draft, counted())
                case ".xlsx":
                    await write_xlsx(draft, counted(), images)
                case ".html":
                    await write_html(draft, counted(), images, contents or Contents())
                case _:
                    await _write_jsonl(draft, counted())
            draft.replace(path)
    except OSError as error:
        raise Misconfigured(f"{path} cannot be written: {error.strerror}") from error
    return count


async def _write_jsonl(path: Path, works: AsyncIterable[Evaluation]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        async for work in works:
            file.write(work.model_dump_json() + "\n")
