"""The two lanes. Live work goes first, and a backfill takes what it leaves."""

from contextvars import ContextVar

from artjury_contracts.upload import Lane

LANES: tuple[Lane, ...] = ("live", "backfill")
"""In order of priority."""

LANE: ContextVar[Lane] = ContextVar("lane", default="live")
"""The lane of the message in hand. The runner sets it around each handler."""
