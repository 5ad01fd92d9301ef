"""A competition, a class or a holding. Works are ranked and marked within one."""

from typing import Self

from pydantic import Field, model_validator

from artjury_contracts.upload import Audience, CollectionName, Contract


class Collection(Contract):
    name: CollectionName
    audience: Audience = Field(default="curator", description="Whom the feedback addresses.")
    language: str | None = Field(
        default=None,
        pattern=r"^\p{L}[\p{L}\p{M} ()-]{0,39}$",
        description="Of a hosted critic's words, such as `French`. Unset, English.",
    )
    scale: tuple[float, float] = Field(default=(1, 10), description="Lowest and highest mark.")

    @model_validator(mode="after")
    def _scale_rises(self) -> Self:
        if self.scale[0] >= self.scale[1]:
            raise ValueError("the lowest mark must be below the highest")
        return self
