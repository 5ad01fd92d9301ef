"""What people enter about a work. It outlives every evaluation."""

from typing import Annotated, Literal

from pydantic import ConfigDict, Field, StringConstraints

from artjury_contracts.evidence import Feedback
from artjury_contracts.flags import FlagKind
from artjury_contracts.styles import Style
from artjury_contracts.upload import Contract, Metadata

Reason = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=1000)]
Prose = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=20_000)]


class Edit(Contract):
    """A change. A field that is left out stays as it is."""

    model_config = ConfigDict(extra="forbid")

    metadata: Metadata = Field(default={}, description="Columns to set. Null removes one.")
    ineligible: Reason | None = Field(default=None, description="Why. Null makes it eligible.")
    critique: Prose | None = Field(default=None, description="Null brings the model's back.")
    feedback: Feedback | None = Field(default=None, description="Null brings the first back.")
    cleared: list[FlagKind] = Field(default=[], description="All the flags that were mistaken.")


class Curation(Edit):
    """The sum of all edits."""

    style: Style | Literal["model"] | None = Field(
        default=None, description="With `model`, the model chooses even if the upload names one."
    )
