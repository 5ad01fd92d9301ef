"""Model files, from a folder, the Hugging Face cache or the Hub."""

import sys
from collections.abc import Sequence
from pathlib import Path

from huggingface_hub import HfApi, snapshot_download
from huggingface_hub.errors import LocalEntryNotFoundError
from huggingface_hub.utils import filter_repo_objects

from artjury.failures import Misconfigured, describe

# Weights, configuration and tokenizers. Pickled weights can run code, so they are never fetched.
MODEL_FILES = ("*.safetensors", "*.json", "*.txt", "*.jinja", "*.model")


def fetch(
    name_or_folder: str, *, revision: str | None = None, files: Sequence[str] = MODEL_FILES
) -> Path:
    """The folder that holds the model's `files`. A cached model needs no network."""
    folder = Path(name_or_folder).expanduser()
    if folder.is_dir():
        return folder
    try:
        cached = _cached(name_or_folder, revision, list(files))
        return cached or _download(name_or_folder, revision, list(files))
    except Exception as error:  # The Hub client raises its HTTP library's errors too.
        raise Misconfigured(
            f"The model {name_or_folder} is neither a folder nor in the Hugging Face cache, and "
            f"could not be downloaded. Check its name and the connection. ({describe(error)})"
        ) from None


def _cached(name: str, revision: str | None, files: list[str]) -> Path | None:
    try:
        folder = Path(
            snapshot_download(name, revision=revision, allow_patterns=files, local_files_only=True)
        )
    except LocalEntryNotFoundError:
        return None
    # An interrupted download leaves the folder with its small files only.
    return folder if any(folder.glob("*.safetensors")) else None


def _download(name: str, revision: str | None, files: list[str]) -> Path:
    listed = HfApi().model_info(name, revision=revision, files_metadata=True, timeout=30).siblings
    sizes = {file.rfilename: file.size or 0 for file in listed or []}
    wanted = list(filter_repo_objects(sizes, allow_patterns=files))
    if not any(file.endswith(".safetensors") for file in wanted):
        raise Misconfigured("It has no weights in the safetensors format.")
    megabytes = sum(sizes[file] for file in wanted) / 1e6
    print(f"Downloading {name} ({megabytes:,.0f} MB) from Hugging Face, once.", file=sys.stderr)
    return Path(snapshot_download(name, revision=revision, allow_patterns=files))
