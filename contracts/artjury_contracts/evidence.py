"""What is measured from a picture's pixels, and the feedback that rests on it."""

from typing import Literal

from pydantic import Field

from artjury_contracts.upload import Contract

About = Literal["tone", "color", "balance", "rhythm", "detail"]


class Swatch(Contract):
    color: str = Field(pattern=r"^#[0-9a-f]{6}$")
    share: float = Field(ge=0, le=1)


class Evidence(Contract):
    palette: list[Swatch]


class Remark(Contract):
    about: About
    text: str


class Feedback(Contract):
    strength: Remark
    next_step: Remark | None = Field(description="Null for the audience `curator`.")
