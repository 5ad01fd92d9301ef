"""Error replies: what they say, how long they ask us to wait, and which failure they are."""

import math
import re
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from http import HTTPStatus

from pydantic_core import from_json, to_json

from artjury.lvlm.hosted.wire import LONGEST_WAIT, ErrorResponse, Json, Rejected, TurnedAway
from artjury_contracts.failures import Misconfigured, Throttled, TryFailed

# Providers quote a wrong key with its middle starred out.
_MASKED_KEY = re.compile(r"[\w-]{0,40}\*{3,}[\w-]*")
_ADVICE = {
    401: "Check the API key. Another address than the provider's own gets only `lvlm.api_key`.",
    402: "Check the account's balance.",
    403: "Check what the API key may use.",
    404: "Check the model's name and the base URL.",
    405: "Check the base URL.",
    407: "Check the proxy's credentials.",
}


def read_error_response(
    sender: str, status: int, headers: Mapping[str, str], body: bytes
) -> ErrorResponse:
    error = _error_object(body)
    code = error.get("code") or error.get("type")
    if status == 200 and isinstance(code, int) and 400 <= code < 600:
        status = code
    reason = next((each.phrase for each in HTTPStatus if each == status), "no reason given")
    message = _MASKED_KEY.sub("[key]", " ".join(str(error.get("message") or reason)[:500].split()))
    named = f" ({code[:80]})" if isinstance(code, str) else ""
    return ErrorResponse(
        status, error, f"{sender} answered {status}{named}: {message}", _wait(headers)
    )


def late_error(body: bytes) -> bytes | None:
    """The error in a reply of status 200, which a gateway sends before the model has begun."""
    match _parsed(body):
        case {"error": error} | {"choices": [{"error": error}, *_]} if error:
            return to_json({"error": error})
    return None


def usual_failure(response: ErrorResponse) -> Exception:
    status, _, cause, wait = response
    if status == 429:
        return Throttled(cause, wait=wait)
    if status in _ADVICE:
        return Misconfigured(f"{cause.rstrip('.')}. {_ADVICE[status]}")
    if 300 <= status < 400:
        return Misconfigured(f"{cause}. Set the base URL to the address that it redirects to.")
    if 400 <= status < 500 and status not in (408, 409):
        return Rejected(cause)
    return TryFailed(cause, wait=wait)


def flex_failure(response: ErrorResponse) -> Exception | None:
    """The flex tier sheds calls with statuses that otherwise mean a quota or an outage."""
    if response.status == 503 or response.says("resource_unavailable", "resource unavailable"):
        return TurnedAway(f"The flex tier has no room: {response.cause}", wait=response.wait)
    return None


def _parsed(body: bytes) -> object:
    try:
        return from_json(body)
    except ValueError:
        return {}


def _error_object(body: bytes) -> Json:
    """Servers put it under `error`, at the top level or in a list, or give just a string."""
    found = _parsed(body)
    if isinstance(found, list) and found:
        found = found[0]
    if isinstance(found, dict):
        found = found.get("error") or found
    return found if isinstance(found, dict) else {"message": found}


def _wait(headers: Mapping[str, str]) -> float:
    """OpenAI's own order: milliseconds, then seconds, then a date."""
    after = headers.get("Retry-After", "")
    readings: list[Callable[[], float]] = [
        lambda: float(headers.get("retry-after-ms", "")) / 1000,
        lambda: float(after),
        lambda: parsedate_to_datetime(after).timestamp() - time.time(),
    ]
    for reading in readings:
        with suppress(ValueError, OverflowError):
            if math.isfinite(seconds := reading()):
                return min(max(seconds, 0), LONGEST_WAIT)
    return 0
