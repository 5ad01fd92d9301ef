"""Unpacking a ZIP within limits, and never outside its folder."""

import re
import shutil
import stat
from pathlib import Path, PurePath
from zipfile import ZipFile, ZipInfo

from artjury.pictures.endings import ENDINGS
from artjury.sources.folders import is_folder, is_hidden
from artjury.sources.notices import Say, say_on_stderr
from artjury_contracts.failures import BadItem, describe

MAX_FILES = 20_000
MAX_BYTES = 10 * 2**30
MAX_RATIO = 100
_ANY_RATIO_BELOW = 256 * 2**20


def is_archive(path: Path) -> bool:
    """By its ending, since workbooks and the files of painting programs are ZIPs inside too."""
    return path.suffix.lower() == ".zip" and not is_folder(path)


def unpack(
    archive: Path, folder: Path, say: Say = say_on_stderr, *, encoding: str | None = None
) -> list[Path]:
    """The files that were written, in order of name. Raises `BadItem` before it writes any.

    `encoding` is that of names which are not UTF-8.
    """
    folder.mkdir(parents=True, exist_ok=True)
    with _opened(archive, encoding) as opened:
        members = [member for member in opened.infolist() if not member.is_dir()]
        _check(members, archive, folder)
        written = []
        for member in members:
            try:
                if path := _destination(member, folder):
                    _write(opened, member, path)
                    written.append(path)
            except Exception as error:  # Each way of compressing has its own.
                cause = error.strerror if isinstance(error, OSError) else None
                say(f"Left out {member.filename} in {archive.name}: {cause or describe(error)}.")
    return sorted(written)


def _opened(archive: Path, encoding: str | None) -> ZipFile:
    try:
        try:
            # macOS and Linux write UTF-8 without saying so.
            return ZipFile(archive, metadata_encoding="utf-8")
        except UnicodeDecodeError:
            return ZipFile(archive, metadata_encoding=encoding)
    except OSError as error:
        raise BadItem(f"{archive.name} cannot be opened: {error.strerror}") from None
    except Exception as error:
        raise BadItem(f"{archive.name} is damaged or is no ZIP: {error}") from None


def _check(members: list[ZipInfo], archive: Path, folder: Path) -> None:
    size = sum(member.file_size for member in members)
    if len(members) > MAX_FILES:
        cause = f"holds more than the limit of {MAX_FILES:,} files"
    elif size > MAX_BYTES:
        cause = f"unpacks to more than the limit of {MAX_BYTES // 2**30} GiB"
    elif size > max(MAX_RATIO * archive.stat().st_size, _ANY_RATIO_BELOW):
        cause = f"unpacks to more than the limit of {MAX_RATIO} times its own size"
    elif size > shutil.disk_usage(folder).free:
        cause = f"unpacks to {size // 2**20:,} MB, more than the temporary folder has room for"
    elif any(member.flag_bits & 1 for member in members):
        cause = "has a password"
    else:
        return
    raise BadItem(f"{archive.name} {cause}: unpack it yourself, and give its folder")


def _destination(member: ZipInfo, folder: Path) -> Path | None:
    """None for what an operating system added. A name keeps no step that leads up or away."""
    steps = re.split(r"[\\/]", re.sub("^[A-Za-z]:", "", member.filename))
    parts = [step.replace(":", "_") for step in steps if step.strip(". ")]
    if not parts or "__MACOSX" in parts or parts[-1].startswith("._"):
        return None
    if any(is_hidden(PurePath(part)) for part in parts):
        if PurePath(parts[-1]).suffix.lower() in ENDINGS:
            raise BadItem("it is hidden")
        return None
    if stat.S_ISLNK(member.external_attr >> 16):
        raise BadItem("it is a link")
    return folder.joinpath(*parts)


def _write(opened: ZipFile, member: ZipInfo, path: Path) -> None:
    """zipfile stops at the size that the member declares."""
    path.parent.mkdir(parents=True, exist_ok=True)
    file = path.open("xb")
    try:
        with file, opened.open(member) as content:
            shutil.copyfileobj(content, file)
    except Exception:
        path.unlink()
        raise
