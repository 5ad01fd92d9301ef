"""What a collection's own jury gave a work, and is predicted to give it."""

from pydantic import Field

from artjury_contracts.upload import Contract


class Jury(Contract):
    """On the collection's scale."""

    mark: float | None = Field(description="From people alone. Null for an unmarked work.")
    marks: int = Field(description="How many jurors marked it.")
    predicted: float
    low: float = Field(description="With `high`, an 80% interval.")
    high: float
