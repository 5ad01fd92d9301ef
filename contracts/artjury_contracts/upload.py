"""What a gallery sends, and what tells one sending of it from the next."""

import math
import re
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, JsonValue, field_validator
from pydantic_core import to_json

from artjury_contracts.categories import Category
from artjury_contracts.styles import Style

MAX_METADATA_BYTES = 65_536
MAX_METADATA_DEPTH = 8


class Contract(BaseModel):
    """Unknown fields are ignored, so that a newer sender can talk to an older reader."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


Id = Annotated[str, Field(min_length=1, max_length=512, pattern=r"^[^\x00-\x1f]+$")]

CollectionName = Annotated[str, Field(min_length=1, max_length=100, pattern=r"^[^\x00-\x1f]+$")]
DEFAULT_COLLECTION = "default"
Lane = Literal["live", "backfill"]
Audience = Literal["curator", "student", "child"]

_SENDING = r"^[0-9]{13}-[0-9]{5}-[0-9]{19}$"
Sending = Annotated[str, Field(pattern=_SENDING)]
"""Time, partition and offset at fixed widths, so that any store orders sendings as text."""


def sending_of(time_ms: int, partition: int, offset: int) -> Sending:
    return f"{time_ms:013d}-{partition:05d}-{offset:019d}"


def is_sending(text: str) -> bool:
    return bool(re.fullmatch(_SENDING, text))


def sent_at(sending: Sending) -> float:
    """Seconds since the epoch."""
    return int(sending[:13]) / 1000


EARLIEST = sending_of(0, 0, 0)
"""Loses to every real sending. A malformed upload is recorded under it."""


def _check_storable(value: JsonValue, depth: int) -> None:
    if isinstance(value, (dict, list)):
        if depth > MAX_METADATA_DEPTH:
            raise ValueError(f"is nested more than {MAX_METADATA_DEPTH} deep")
        if isinstance(value, dict) and any("\0" in key for key in value):
            raise ValueError("has a key with a NUL character")
        for child in value.values() if isinstance(value, dict) else value:
            _check_storable(child, depth + 1)
    elif isinstance(value, int) and not -(2**63) <= value < 2**63:
        raise ValueError("has an integer past 64 bits; send it as text")
    elif isinstance(value, float) and not math.isfinite(value):
        raise ValueError("has a number that is not finite")


def _storable(metadata: dict[str, JsonValue]) -> dict[str, JsonValue]:
    _check_storable(metadata, depth=1)
    if len(to_json(metadata)) > MAX_METADATA_BYTES:
        raise ValueError(f"is larger than {MAX_METADATA_BYTES} bytes")
    return metadata


Metadata = Annotated[dict[str, JsonValue], AfterValidator(_storable)]
Sha256 = Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]


class Upload(Contract):
    """A request to evaluate one picture. A later sending of an id follows the earlier ones."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    schema_version: Literal[1] = 1
    id: Id
    image: str = Field(
        min_length=1,
        max_length=8192,
        description="A path under the intake root, an http(s) URL or an s3:// address.",
    )
    source: str | None = Field(
        default=None, max_length=8192, description="Shown in place of `image`."
    )
    collection: CollectionName = DEFAULT_COLLECTION
    lane: Lane = Field(default="live", description="A backfill takes what live uploads leave.")
    audience: Audience | None = Field(
        default=None, description="Whom the feedback addresses. Unset, the collection's."
    )
    style: Style | None = Field(default=None, description="Overrides the style model.")
    category: Category | None = Field(default=None, description="Overrides the category model.")
    metadata: Metadata = Field(
        default_factory=dict, description="Kept with the evaluation. No model sees it."
    )
    tag: str | None = Field(
        default=None, max_length=256, description="Echoed, to tell sendings of one id apart."
    )
    digest: Sha256 | None = Field(
        default=None, description="SHA-256 of the file, by which it is known if it comes again."
    )
    keep_critique: bool = Field(
        default=False, description="Ask no LVLM, and keep the stored critique of this picture."
    )
    problem: str | None = Field(
        default=None, description="Why the sender knows that it must fail, as a row with no file."
    )

    @field_validator("metadata", mode="before")
    @classmethod
    def _null_is_empty(cls, value: object) -> object:
        return {} if value is None else value

    @field_validator("style", "category", mode="before")
    @classmethod
    def _blank_is_absent(cls, value: object) -> object:
        return value.strip() or None if isinstance(value, str) else value
