"""The topics. On Kafka each name follows the prefix and a dot, as in `artjury.uploads`."""

from enum import StrEnum


class Topic(StrEnum):
    UPLOADS = "uploads"
    INGESTED = "ingested"
    STYLED = "styled"
    PROMPTED = "prompted"
    OUTCOMES = "outcomes"
    RESULTS = "results"
    DELETIONS = "deletions"
    DEAD_LETTERS = "dead-letters"

    @property
    def has_lanes(self) -> bool:
        """Whether a stage reads it. What leaves the stages is not parted by lane."""
        return self not in (Topic.RESULTS, Topic.DELETIONS, Topic.DEAD_LETTERS)
