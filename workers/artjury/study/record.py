"""What a study observed. Its folder holds this record, the renditions and the answer cache."""

from enum import StrEnum
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel

from artjury_contracts.evaluation import StyleAnchor, SubScores
from artjury_contracts.failures import BadItem, describe
from artjury_contracts.styles import Style


class Condition(StrEnum):
    """Table 5 of the paper."""

    NAIVE = "naive prompt"
    NO_ANCHOR = "no anchor, uniform weights"
    UNIFORM = "anchor, uniform weights"
    FULL = "full AEKI"


Format = Literal["valid", "recoverable", "invalid"]
"""Valid is bare JSON of the right shape. Recoverable is the same, in a fence or prose."""


class Verdict(BaseModel):
    score: float | None
    """None if a naive reply names none."""
    text: str
    sub_scores: SubScores | None = None


class FirstReply(BaseModel):
    text: str
    format: Format


class StudiedWork(BaseModel):
    source: str
    style: Style | None = None
    rating: float | None = None
    group: str | None = None
    rendition: str | None = None
    anchor: StyleAnchor | None = None
    verdicts: dict[Condition, Verdict] = {}
    first_replies: dict[Condition, FirstReply] = {}
    faults: list[str] = []


class StudyRecord(BaseModel):
    provider: str
    models: list[str]
    works: list[StudiedWork]

    def save(self, folder: Path) -> None:
        draft = folder / "record.part"
        draft.write_text(self.model_dump_json(indent=1), "utf-8")
        draft.replace(folder / "record.json")

    @classmethod
    def load(cls, folder: Path) -> Self:
        try:
            return cls.model_validate_json((folder / "record.json").read_text("utf-8-sig"))
        except (OSError, ValueError) as error:
            raise BadItem(
                f"{folder} holds no finished study: use `artjury study run`. ({describe(error)})"
            ) from None


def rendition_path(folder: Path, work: StudiedWork) -> Path:
    return folder / "pictures" / f"{work.rendition}.jpg"
