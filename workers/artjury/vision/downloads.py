"""Model files, from a folder, the Hugging Face cache or the Hub."""

import sys
from collections.abc import Sequence
from pathlib import Path

from huggingface_hub import snapshot_download
from huggingface_hub.errors import LocalEntryNotFoundError
from huggingface_hub.utils.tqdm import disable_progress_bars

from artjury_contracts.failures import Misconfigured, describe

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
    with disable_progress_bars():
        wanted = snapshot_download(name, revision=revision, allow_patterns=files, dry_run=True)
    if not any(file.filename.endswith(".safetensors") for file in wanted):
        raise Misconfigured("It has no weights in the safetensors format.")
    megabytes = sum(file.file_size or 0 for file in wanted if file.will_download) / 1e6
    print(f"Downloading {name} ({megabytes:,.0f} MB) from Hugging Face, once.", file=sys.stderr)
    return Path(snapshot_download(name, revision=revision, allow_patterns=files))
