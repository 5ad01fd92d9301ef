"""What a person should look at before trusting a work's scores. A flag fails nothing."""

from typing import Literal

from pydantic import Field

from artjury_contracts.upload import Contract, Id

FlagKind = Literal["duplicate", "not_artwork", "blank", "blurred", "small", "framed"]


class Flag(Contract):
    kind: FlagKind
    of: Id | None = Field(default=None, description="The work that a duplicate repeats.")
    detail: str
