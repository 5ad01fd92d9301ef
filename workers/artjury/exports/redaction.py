"""Takes local paths and the secrets of addresses out of what is sent on."""

import re

from artjury.display.captions import file_name, last_part
from artjury.sources.addresses import without_secrets
from artjury_contracts.evaluation import Evaluation

_ADDRESS = re.compile(r"\b(?:https?|s3)://[^\s\"'<>]+", re.IGNORECASE)
_ROOT = r"(?:file://|~?/|[A-Za-z]:[\\/]|\\\\)"
_WHOLE_PATH = re.compile(rf"{_ROOT}[^\n\\/]*[\\/][^\n]*\.\w{{1,12}}")
# A folder's name may hold spaces, but none begins or ends with one.
_FOLDERS = re.compile(rf"(?<![^\s(\"']){_ROOT}(?:[^\s\\/:](?:[^\n\\/:]{{0,254}}[^\s\\/:])?[\\/])+")


def source_of(work: Evaluation) -> str:
    """An address without its secrets, or the bare name of a file."""
    source = work.source or ""
    return without_secrets(source) if _ADDRESS.match(source) else file_name(work)


def redacted_message(text: str) -> str:
    """For the program's own words, in which whatever looks like a path is one."""
    return _FOLDERS.sub("", _ADDRESS.sub(lambda found: without_secrets(found[0]), text))


def redacted_cell(text: str) -> str:
    """For people's words, in which a slash may mean anything unless the whole is a file's path."""
    if len(text) < 4096 and _WHOLE_PATH.fullmatch(text):
        return last_part(text)
    return _ADDRESS.sub(lambda found: without_secrets(found[0]), text)
