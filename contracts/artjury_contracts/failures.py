"""The three kinds of failure. Their texts reach users, logs and records: no secret goes in one."""

from pydantic import ValidationError


class TryFailed(Exception):
    """This try failed: back off and retry. Any unexpected exception is taken for this kind."""

    def __init__(self, cause: str, *, wait: float = 0) -> None:
        super().__init__(cause)
        self.wait = wait


class Throttled(TryFailed):
    """The service asked for patience. This never counts against the item."""


class BadItem(Exception):
    """This item can never succeed: record it and dead-letter it."""


class ServiceDown(Exception):
    """Nothing can succeed for now: pause, probe and keep the backlog."""


class Misconfigured(ServiceDown):
    """Down until a person acts. A worker pauses; a command stops with this message."""


def describe(error: BaseException) -> str:
    """The cause in one bounded line. The values that failed validation are left out."""
    if isinstance(error, ValidationError):
        text = "; ".join(
            ": ".join(filter(None, [".".join(map(str, fault["loc"])), fault["msg"]]))
            for fault in error.errors()
        ).replace("Value error, ", "")
    elif isinstance(error, TryFailed | BadItem | ServiceDown):
        text = str(error)
    else:
        text = f"{type(error).__name__}: {error}".removesuffix(": ")
    return " ".join(text[:2000].split()).encode(errors="replace").decode()
