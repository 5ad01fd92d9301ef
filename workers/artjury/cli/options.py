"""Options that several commands share."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Annotated, Any, TypeVar

from cyclopts import Parameter, Token
from pydantic import TypeAdapter, ValidationError

from artjury_contracts.categories import Category
from artjury_contracts.styles import Style
from artjury_contracts.upload import CollectionName

Named = TypeVar("Named", bound=StrEnum)


def _as_typed(kind: type[Named], **parameter: Any) -> Parameter:
    def convert(_: object, tokens: Sequence[Token]) -> Named:
        try:
            return kind(tokens[0].value)
        except ValueError:
            raise ValueError(f"Choose one of: {', '.join(kind)}") from None

    return Parameter(converter=convert, show_choices=False, **parameter)


StyleOption = Annotated[
    Style | None, _as_typed(Style, help="Such as `impressionism`. Unset, the model chooses.")
]
CategoryOption = Annotated[
    Category | None,
    _as_typed(Category, help="Such as `oil/classicism/portrait`. Unset, the model chooses."),
]


def _check_collection(_: object, name: str) -> None:
    try:
        TypeAdapter(CollectionName).validate_python(name)
    except ValidationError:
        raise ValueError("A collection's name is one line of 1 to 100 characters.") from None


CollectionOption = Annotated[str, Parameter(validator=_check_collection)]
Flag = Annotated[bool, Parameter(negative="")]
