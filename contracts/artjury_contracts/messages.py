"""What travels between the stages. A message names its rendition and never carries pixels."""

from typing import Annotated, ClassVar, Literal

from pydantic import ConfigDict, Field

from artjury_contracts.categories import Category
from artjury_contracts.evaluation import (
    Aansps,
    Call,
    Error,
    Image,
    StyleAnchor,
    SubScores,
    Weights,
)
from artjury_contracts.evidence import Evidence
from artjury_contracts.flags import Flag
from artjury_contracts.styles import Principle, Style
from artjury_contracts.topics import Topic
from artjury_contracts.upload import Audience, Contract, Id, Lane, Sending, Upload

_BYTES_AS_BASE64 = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")


class Embedding(Contract):
    model_config = _BYTES_AS_BASE64

    model: str
    vector: bytes = Field(description="Little-endian float16.")


class Readership(Contract):
    """Whom the words are for, from the upload and its collection."""

    audience: Audience = "curator"
    language: str | None = None


class Instruction(Contract):
    """A compiled prompt, with all that is needed to check and weigh its answer."""

    text: str
    version: str
    style: Style | None = Field(description="Null when uncertain: the text then names no style.")
    weights: Weights
    matrix: str
    emphasised: list[Principle]
    suppressed: list[Principle]
    alternatives: dict[Style, Weights] = Field(description="The other likely styles' weights.")


class Critique(Contract):
    """An LVLM's validated answer."""

    sub_scores: SubScores
    text: str = Field(min_length=1)
    provider: str
    model: str
    call: Call


class Message(Contract):
    topic: ClassVar[Topic]

    schema_version: Literal[1] = 1
    id: Id
    sending: Sending


class Received(Message):
    """An upload as `intake` gets it: with the sending of the record that brought it."""

    topic = Topic.UPLOADS
    upload: Upload


class Ingested(Message):
    """The rendition is stored."""

    topic = Topic.INGESTED
    image: Image
    style: Style | None = None
    category: Category | None = None
    medium: str | None = None
    readership: Readership = Readership()
    keep_critique: bool = False


class Styled(Message):
    """The style is anchored. Both halves start from here."""

    topic = Topic.STYLED
    image: Image
    style: StyleAnchor
    category: Category | None = None
    medium: str | None = None
    readership: Readership = Readership()
    embedding: Embedding
    evidence: Evidence | None = None
    flags: list[Flag] = []
    fingerprint: str | None = Field(default=None, description="For finding duplicates.")
    keep_critique: bool = False


class Prompted(Message):
    """The instruction is compiled."""

    topic = Topic.PROMPTED
    image: Image
    style: StyleAnchor
    instruction: Instruction
    readership: Readership = Readership()
    embedding: Embedding | None = None
    evidence: Evidence | None = None
    keep_critique: bool = False


class Announced(Message):
    """An upload exists. It has an image once `intake` has stored the rendition."""

    topic = Topic.OUTCOMES
    kind: Literal["announced"] = "announced"
    upload: Upload
    image: Image | None = None


class Critiqued(Message):
    """The AEKI half. It has no critique if no LVLM was asked."""

    topic = Topic.OUTCOMES
    kind: Literal["critiqued"] = "critiqued"
    image: Image
    style: StyleAnchor
    instruction: Instruction
    critique: Critique | None


class Scored(Message):
    """The AANSPS half."""

    topic = Topic.OUTCOMES
    kind: Literal["scored"] = "scored"
    image: Image
    style: StyleAnchor
    aansps: Aansps
    readership: Readership = Readership()
    embedding: Embedding | None = None
    evidence: Evidence | None = None
    flags: list[Flag] = []
    fingerprint: str | None = None


class Failed(Message):
    """A stage has given up on this sending."""

    topic = Topic.OUTCOMES
    kind: Literal["failed"] = "failed"
    error: Error


class Deleted(Message):
    """The evaluation is to go, with every sending older than the record that says so."""

    topic = Topic.OUTCOMES
    kind: Literal["deleted"] = "deleted"


class Deletion(Message):
    """The work is gone. Drop your copy of it, unless that has a later sending."""

    topic = Topic.DELETIONS


Outcome = Annotated[Announced | Critiqued | Scored | Failed | Deleted, Field(discriminator="kind")]


class DeadLetter(Contract):
    """A record that a stage gave up on, as it arrived."""

    model_config = _BYTES_AS_BASE64

    schema_version: Literal[1] = 1
    id: Id | None = Field(description="Null if the record had no readable id.")
    sending: Sending
    topic: Topic
    lane: Lane = "live"
    error: Error
    original: bytes | None = Field(description="URL-safe base64. Null for a tombstone record.")
    truncated: bool = Field(default=False, description="Only the first MiB is kept.")
