"""The options with which `export` and `feedback` choose works, and what outsiders see of them."""

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter
from pydantic import ValidationError

from artjury.cli.options import Flag, StyleOption
from artjury.storage.listing import Query, Sort
from artjury_contracts.evaluation import Status
from artjury_contracts.failures import BadItem, describe
from artjury_contracts.flags import FlagKind
from artjury_contracts.upload import Audience

if TYPE_CHECKING:
    from artjury.service.exporting import Choices

Repeated = Annotated[tuple[str, ...], Parameter(negative="", show_default=False)]


@Parameter(name="*", group="Which works")
@dataclass(frozen=True, kw_only=True)
class Selection:
    """
    Parameters
    ----------
    collection
        Only this collection. Unset, all.
    where
        `COLUMN=VALUE`, exact whatever the case. Repeat it for another column or another value.
    id
        Only this work. It may be repeated.
    status
        Only works with this status.
    search
        Only works whose metadata or file name has words that begin with these.
    flag
        Only works with this flag.
    eligible
        Only the eligible works, or only the others.
    marked
        Only works that a juror has marked, or only the others.
    min_mark
        Only works with at least this mark from the jury.
    min_predicted
        Only works that the jury is predicted to give at least this.
    """

    collection: str | None = None
    where: Repeated = ()
    id: Repeated = ()
    style: Annotated[StyleOption, Parameter(help="Only works of this style.")] = None
    status: Status | None = None
    search: str = ""
    flag: FlagKind | Literal["any"] | None = None
    eligible: Annotated[bool | None, Parameter(negative="--ineligible")] = None
    marked: Annotated[bool | None, Parameter(negative="--unmarked")] = None
    min_mark: float | None = None
    min_predicted: float | None = None

    def query(self, sort: Sort) -> Query:
        fields = asdict(self) | {"sort": sort, "search": self.search[:200]}
        try:
            return Query.model_validate({"ids": fields.pop("id"), **fields})
        except ValidationError as error:
            raise BadItem(describe(error)) from None


@Parameter(name="*", group="What HTML shows")
@dataclass(frozen=True, kw_only=True)
class Shown:
    """
    Parameters
    ----------
    show
        A column to show beside title and artist. It may be repeated.
    scores
        Unset, they are shown unless the audience is `child`.
    audience
        Whom the feedback addresses. Unset, the collection's.
    comments
        Add the jurors' comments, without their names.
    """

    show: Repeated = ()
    scores: bool | None = None
    audience: Audience | None = None
    comments: Flag = False

    def choices(self) -> "Choices":
        from artjury.service.exporting import Choices

        return Choices(**asdict(self))


EVERY_WORK, THE_LEAST = Selection(), Shown()
