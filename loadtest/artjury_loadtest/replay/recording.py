"""A recording: one line of JSON for each upload, with its time."""

from pathlib import Path

from pydantic import Field, ValidationError

from artjury_contracts.failures import BadItem, describe
from artjury_contracts.upload import Contract, Upload

ENDING = ".jsonl"


class TimedUpload(Contract):
    at: float = Field(ge=0, description="Seconds after the first upload.")
    upload: Upload


def write_recording(path: Path, schedule: list[TimedUpload]) -> None:
    # An upload may name a signed URL.
    path.touch(mode=0o600)
    with path.open("w", encoding="utf-8") as file:
        file.writelines(f"{timed.model_dump_json(exclude_defaults=True)}\n" for timed in schedule)


def read_recording(path: Path) -> list[TimedUpload]:
    try:
        lines = path.read_text("utf-8-sig").split("\n")
    except (OSError, UnicodeError) as error:
        raise BadItem(f"{path} cannot be read as UTF-8 text: {error}") from None
    schedule = []
    for number, line in enumerate(lines, 1):
        try:
            schedule += [TimedUpload.model_validate_json(line)] if line.strip() else []
        except ValidationError as error:
            raise BadItem(f"{path}, line {number}: {describe(error)}") from None
    if not schedule:
        raise BadItem(f"{path} holds no uploads.")
    return sorted(schedule, key=lambda timed: timed.at)
