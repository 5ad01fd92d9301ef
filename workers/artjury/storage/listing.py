"""What works are found and ordered by. Both stores index the same derived fields."""

import hashlib
from collections import defaultdict
from itertools import islice
from typing import Annotated, Literal, TypedDict

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from artjury.storage.summary import Summary, summary_of
from artjury.storage.terms import (
    MAX_CELLS,
    cell_term,
    cells,
    column_key,
    search_words,
    term,
    words_in,
)
from artjury.storage.work import Work
from artjury_contracts.evaluation import Evaluation, Status
from artjury_contracts.flags import FlagKind
from artjury_contracts.styles import Style
from artjury_contracts.upload import CollectionName

Sort = Literal["newest", "oldest", "aansps", "aeki", "title", "mark", "predicted"]
Key = Literal["sent", "aansps", "aeki", "title"]

KEYS: tuple[Key, ...] = ("sent", "aansps", "aeki", "title")
MAX_PAGE = 500
_INELIGIBLE, _APART = term("ineligible"), term("apart")


def _condition(text: str) -> str:
    column, _, value = text.partition("=")
    if not column.strip() or not value.strip():
        raise ValueError("write it as COLUMN=VALUE")
    return text


class Query(BaseModel):
    """Which evaluations, and in what order."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    collection: CollectionName | None = Field(default=None, description="Unset, all of them.")
    style: Style | None = Field(default=None, description="Only works of this style.")
    status: Status | None = Field(default=None, description="Only works with this status.")
    search: str = Field(
        default="", max_length=200, description="Beginnings of words in the metadata or file name."
    )
    where: tuple[Annotated[str, AfterValidator(_condition)], ...] = Field(
        default=(),
        max_length=100,
        description="COLUMN=VALUE, exact but for case. Any value of a column, and every column.",
    )
    ids: tuple[str, ...] = Field(default=(), max_length=100_000, description="Only these works.")
    flag: FlagKind | Literal["any"] | None = Field(default=None, description="Only with this flag.")
    copy_of: tuple[str, ...] = Field(
        default=(), max_length=1000, description="Only duplicates of these ids."
    )
    eligible: bool | None = Field(default=None, description="Only eligible works, or the others.")
    ranked: bool | None = Field(
        default=None, description="False for those that stand apart from ranks, true for the rest."
    )
    marked: bool | None = Field(default=None, description="Only works with marks, or without.")
    min_mark: float | None = Field(default=None, description="The least mark of the jury.")
    min_predicted: float | None = Field(default=None, description="The least predicted mark.")
    sort: Sort = Field(default="newest", description="Scores and marks put the highest first.")
    after: str = Field(default="", max_length=1000, description="The `next` of the page before.")
    before: str = Field(default="", max_length=1000, description="The `previous` of a page.")
    limit: int = Field(default=48, ge=1, le=MAX_PAGE, description="Most evaluations on one page.")

    @property
    def key(self) -> Key:
        return self.sort if self.sort in KEYS else "sent"

    @property
    def start(self) -> str:
        return self.before or self.after

    @property
    def ascending(self) -> bool:
        """Which way a store walks from `start`."""
        return (self.sort in ("oldest", "title")) != bool(self.before)

    @property
    def conditions(self) -> dict[str, list[str]]:
        """The values of `where`, by the key of their column."""
        columns = defaultdict(list)
        for column, _, value in (condition.partition("=") for condition in self.where):
            columns[column_key(column)].append(value)
        return columns

    @property
    def required(self) -> list[list[str]]:
        """A work needs a term that begins with one of each list."""
        groups = [
            *(
                [cell_term(key, value) for value in values]
                for key, values in self.conditions.items()
            ),
            [term("copy of", id) for id in self.copy_of],
            [term("flag", self.flag)] if self.flag else [],
            [_INELIGIBLE] if self.eligible is False else [],
            [_APART] if self.ranked is False else [],
            *([word] for word in list(dict.fromkeys(words_in(self.search)))[:8]),
        ]
        return list(filter(None, groups))

    @property
    def forbidden(self) -> list[str]:
        return [_INELIGIBLE] * bool(self.eligible) + [_APART] * bool(self.ranked)


class Listing(TypedDict):
    """Each key is unique and sorts as text, so a page resumes from the last key before it."""

    words: list[str]
    summary: str
    sent: str | None
    aansps: str | None
    aeki: str | None
    title: str | None


def listing_of(work: Work) -> Listing:
    held = [*map(picture_term, filter(None, work.pictures)), *work.files, *work.deleted_files]
    if not (shown := work.shown):
        summary = Summary(work.id).packed()
        return Listing(words=held, summary=summary, sent=None, aansps=None, aeki=None, title=None)
    about = summary_of(shown, work.picture)
    terms = [*search_words(shown), *held, *_exact_terms(shown, about)]
    keys = keys_of(shown, about)
    return Listing(
        words=list(dict.fromkeys(terms)),
        summary=about.packed(),
        sent=keys["sent"],
        aansps=keys["aansps"],
        aeki=keys["aeki"],
        title=keys["title"],
    )


def picture_term(sha256: str) -> str:
    return term("picture", sha256)


def keys_of(evaluation: Evaluation, about: Summary) -> dict[Key, str]:
    unique = " " + hashlib.blake2b(about.id.encode(), digest_size=8).hexdigest()
    title = " ".join(word.zfill(8) if word.isdigit() else word for word in words_in(about.title))
    return {
        "sent": evaluation.sending + unique,
        "aansps": _score_key(about.total, about) + unique,
        "aeki": _score_key(about.overall, about) + unique,
        "title": title[:60] + unique,
    }


def _score_key(score: float | None, about: Summary) -> str:
    """Works that stand apart sort below all that are ranked, and above those with no score."""
    return "-" if score is None else f"{'.' if about.apart else ''}{score:08.4f}"


def _exact_terms(evaluation: Evaluation, about: Summary) -> list[str]:
    named = (flag.of for flag in evaluation.flags)
    return [
        *(cell_term(*cell) for cell in islice(cells(evaluation), MAX_CELLS)),
        *(term("flag", kind) for kind in (*about.flags, "any") if about.flags),
        *(term("copy of", id) for id in (about.duplicate_of, *named) if id),
        *[_INELIGIBLE] * bool(evaluation.ineligible),
        *[_APART] * bool(about.apart),
    ]
