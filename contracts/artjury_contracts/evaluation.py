"""The result: what is stored, published and served for one upload."""

from datetime import datetime
from typing import Annotated, Literal, Self

from pydantic import Field, JsonValue, model_validator

from artjury_contracts.categories import Attribute, Category
from artjury_contracts.evidence import Evidence, Feedback
from artjury_contracts.flags import Flag
from artjury_contracts.jury import Jury
from artjury_contracts.styles import Principle, Style
from artjury_contracts.upload import (
    DEFAULT_COLLECTION,
    Audience,
    CollectionName,
    Contract,
    Id,
    Sending,
    Sha256,
)

Share = Annotated[float, Field(ge=0, le=1)]
OutOf10 = Annotated[float, Field(ge=0, le=10)]
OutOf100 = Annotated[float, Field(ge=0, le=100)]
Weights = Annotated[dict[Principle, Share], Field(min_length=len(Principle))]
SubScores = Annotated[dict[Principle, OutOf100], Field(min_length=len(Principle))]

Basis = Literal["human-rated", "model-labelled"]
Status = Literal["pending", "complete", "partial", "failed"]
Apart = Literal["ineligible", "blank", "not_artwork"]
Editable = Literal["metadata", "style", "critique", "feedback", "flags"]


class Image(Contract):
    """The hash names the rendition. Width and height are those of the upright original."""

    sha256: Sha256
    width: int = Field(gt=0)
    height: int = Field(gt=0)


class StyleGuess(Contract):
    label: Style
    confidence: Share


class StyleAnchor(Contract):
    label: Style | None = Field(description="Null when an LVLM named no valid style.")
    confidence: Share
    uncertain: bool = Field(description="If so, the critique used the neutral weights.")
    chosen_by: Literal["model", "lvlm", "upload"] = "model"
    model: str | None = None
    runners_up: list[StyleGuess] = []


class Call(Contract):
    """What it took to get an answer from an LVLM."""

    tries: int = 1
    input_tokens: int = 0
    output_tokens: int = 0
    seconds: float = 0
    cost: float | None = Field(default=None, description="Null where no prices are set.")
    clean: bool | None = Field(
        default=None, description="Whether the reply was bare JSON. Null if assembled in code."
    )
    cached: bool = Field(default=False, description="The figures are those of the first call.")


class Alternative(Contract):
    """The overall score that the same sub-scores would give under another style."""

    style: Style
    overall: OutOf100
    change: float


class Aeki(Contract):
    weights: Weights
    sub_scores: SubScores
    overall: OutOf100
    alternatives: list[Alternative] = []
    critique: str
    provider: str
    model: str
    matrix: str
    prompt_version: str
    call: Call


class Aansps(Contract):
    category: Category
    category_chosen_by: Literal["model", "upload"]
    total: OutOf10
    attributes: dict[Attribute, OutOf10 | None] = Field(
        description="Null where it does not apply to the category, or was never trained."
    )
    basis: dict[str, Basis] = Field(description="What `total` and each attribute were fitted to.")
    model: str
    checkpoint: str

    @model_validator(mode="after")
    def _scores_apply_and_have_a_basis(self) -> Self:
        scored = {name for name, score in self.attributes.items() if score is not None}
        if stray := scored.difference(self.category.attributes):
            raise ValueError(f"{', '.join(sorted(stray))} cannot apply to {self.category}")
        if baseless := {"total", *scored} - self.basis.keys():
            raise ValueError(f"no basis is given for {', '.join(sorted(baseless))}")
        return self


class Error(Contract):
    stage: str
    kind: Literal["malformed", "bad_item", "tries_used_up", "refused"]
    cause: str


class Rank(Contract):
    """Equal scores share a rank, and count half each towards the percentile."""

    rank: int
    among: int
    percentile: float


class Ranks(Contract):
    """Each is within the work's collection."""

    aansps: Rank | None = Field(default=None, description="Among works of one checkpoint.")
    aansps_in_style: Rank | None = Field(default=None, description="And of one style.")
    aeki: Rank | None = Field(default=None, description="Among works of one critic and weights.")
    apart: Apart | None = Field(default=None, description="Why this work has no rank.")
    left_out: int = Field(default=0, description="How many works of the collection stand apart.")


class Evaluation(Contract):
    schema_version: Literal[1] = 1
    id: Id
    sending: Sending
    collection: CollectionName = DEFAULT_COLLECTION
    source: str | None = Field(default=None, description="Null until the upload is announced.")
    tag: str | None = None
    digest: Sha256 | None = Field(default=None, description="Of the file, if the upload gave it.")
    audience: Audience | None = Field(default=None, description="If the upload named one.")
    status: Status = Field(default="pending", description="Of the latest sending.")
    earlier: Sending | None = Field(
        default=None, description="Set if the results, or one half, are of this earlier sending."
    )
    image: Image | None = None
    style: StyleAnchor | None = None
    aeki: Aeki | None = None
    aeki_skipped: bool = Field(default=False, description="The provider was `none`.")
    aansps: Aansps | None = None
    flags: list[Flag] = []
    evidence: Evidence | None = None
    feedback: Feedback | None = None
    jury: Jury | None = Field(
        default=None, description="Given by the HTTP API and exports, once there are marks."
    )
    ranks: Ranks | None = Field(default=None, description="Given by the HTTP API and exports.")
    ineligible: str | None = Field(default=None, description="The reason that a person gave.")
    edited: list[Editable] = Field(default=[], description="What people have changed.")
    errors: list[Error] = []
    metadata: dict[str, JsonValue] = {}
    finished_at: datetime | None = None
