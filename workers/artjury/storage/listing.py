"""What evaluations are found and ordered by. Both stores index the same derived fields."""

import hashlib
import re
import unicodedata
from typing import Literal, TypedDict

from pydantic import BaseModel, ConfigDict, Field

from artjury.display.captions import file_name, texts_in, title_of
from artjury_contracts.evaluation import Evaluation, Status
from artjury_contracts.styles import Style

Score = Literal["aansps", "aeki"]
Sort = Literal["newest", "oldest", "aansps", "aeki", "title"]
Key = Literal["sent", "aansps", "aeki", "title"]

KEYS: tuple[Key, ...] = ("sent", "aansps", "aeki", "title")
MAX_PAGE = 500
MAX_WORDS = 64
_WORD_LENGTH = 20
# Chinese and Japanese put no spaces between words, so each of their characters is one.
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+")
_ACCENT = re.compile(r"[\u0300-\u036f]")


class Query(BaseModel):
    """Which evaluations, and in what order."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    style: Style | None = Field(default=None, description="Only works of this style.")
    status: Status | None = Field(default=None, description="Only works with this status.")
    search: str = Field(
        default="", max_length=200, description="Beginnings of words in the metadata or file name."
    )
    sort: Sort = Field(default="newest", description="The two scores put the highest first.")
    after: str = Field(default="", max_length=1000, description="The `next` of the page before.")
    limit: int = Field(default=48, ge=1, le=MAX_PAGE, description="Most evaluations on one page.")

    @property
    def key(self) -> Key:
        return "sent" if self.sort == "newest" or self.sort == "oldest" else self.sort

    @property
    def ascending(self) -> bool:
        return self.sort in ("oldest", "title")

    @property
    def terms(self) -> list[str]:
        return list(dict.fromkeys(_words(self.search)))[:8]


class Listing(TypedDict):
    """Each key is unique and sorts as text, so a page resumes from the last key before it."""

    words: list[str]
    sent: str
    aansps: str
    aeki: str
    title: str


def listing_of(evaluation: Evaluation) -> Listing:
    unique = " " + hashlib.blake2b(evaluation.id.encode(), digest_size=8).hexdigest()
    title = _words(title_of(evaluation))
    rest = _words(
        " ".join([file_name(evaluation), *sorted(texts_in(evaluation.metadata), key=len)])
    )
    in_order = " ".join(word.zfill(8) if word.isdigit() else word for word in title)
    return Listing(
        words=list(dict.fromkeys(title + rest))[:MAX_WORDS],
        sent=evaluation.sending + unique,
        aansps=score_key(score_of(evaluation, "aansps")) + unique,
        aeki=score_key(score_of(evaluation, "aeki")) + unique,
        title=in_order[:60] + unique,
    )


def score_of(evaluation: Evaluation, score: Score) -> float | None:
    if score == "aansps":
        return evaluation.aansps.total if evaluation.aansps else None
    return evaluation.aeki.overall if evaluation.aeki else None


def score_key(score: float | None) -> str:
    """No score sorts below every score."""
    return "-" if score is None else f"{score:08.4f}"


def score_in(key: str) -> float:
    return float(key[:8])


def _words(text: str) -> list[str]:
    plain = _ACCENT.sub("", unicodedata.normalize("NFKD", text[:2000].casefold()))
    return [word[:_WORD_LENGTH] for word in _WORD.findall(plain)]
