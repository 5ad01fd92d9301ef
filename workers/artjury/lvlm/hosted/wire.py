"""What a provider's file is given and gives back. It does no input or output of its own."""

import base64
import json
from collections.abc import Callable
from typing import Annotated, Any, NamedTuple

from pydantic import Field

from artjury.settings.lvlm import Endpoint
from artjury_contracts.failures import Throttled, TryFailed

LONGEST_WAIT = 600
FLEX_DISCOUNT = 0.5
MOST_PICTURE_TOKENS = 2500
"""More than a rendition costs on current models. One that bills more raises the estimate."""

Json = dict[str, Any]
Tokens = Annotated[int, Field(ge=0, lt=2**40)] | None


class Refused(Exception):
    """The provider will not discuss this picture. That says nothing of its quality."""


class Rejected(TryFailed):
    """A 4xx that may be the picture's fault or the settings'. A probe tells which."""


class Lost(TryFailed):
    """No usable reply came, but the provider may have done the work and may bill it."""


class TurnedAway(Throttled):
    """The flex tier has no room for now. That says nothing of the quota."""


class ModelInput(NamedTuple):
    jpeg: bytes
    prompt: str
    schema: Json | None
    max_tokens: int
    flex: bool = False

    @property
    def base64(self) -> str:
        return base64.b64encode(self.jpeg).decode()

    @property
    def text_bytes(self) -> int:
        return len(self.prompt.encode()) + len(json.dumps(self.schema))


class Request(NamedTuple):
    path: str
    body: Json


class Reply(NamedTuple):
    text: str = ""
    model: str | None = None
    input_tokens: int = 0
    output_tokens: int = 0
    truncated: bool = False
    refusal: str | None = None
    thought: bool = False
    """Whether most of the output was thinking."""
    flex: bool = False
    """Whether the provider says that it served the call in the flex tier."""


class ErrorResponse(NamedTuple):
    """An error reply. `error` is its JSON error object, and is empty if it had none."""

    status: int
    error: Json
    cause: str
    wait: float

    def says(self, *phrases: str) -> bool:
        text = str(self.error).casefold()
        return any(phrase.casefold() in text for phrase in phrases)


class Provider(NamedTuple):
    base_url: str
    hosts: str
    """A pattern for the hosts of the provider itself."""
    model: str
    key_variables: tuple[str, ...]
    headers: Callable[[str], dict[str, str]]
    request: Callable[[Endpoint, ModelInput], Request]
    reply: Callable[[bytes], Reply]
    """Raises `ValidationError` if the body is not of this provider's form."""
    failure: Callable[[ErrorResponse], Exception | None]
    """None where the status means what it usually does."""
    has_flex: bool = False


def bearer(key: str) -> dict[str, str]:
    return {"Authorization": f"Bearer {key}"} if key else {}


def given(**members: object) -> Json:
    return {name: value for name, value in members.items() if value is not None}
