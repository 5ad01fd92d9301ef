"""Finds the JSON object in a model's reply, which may have a fence or prose around it."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

LONGEST_REPLY = 100_000

_OPENING = re.compile(r'\{\s*"')


class InvalidAnswer(ValueError):
    """The text says what was wrong, in words that can be sent back to the model."""


def find_object(reply: str, key: str) -> tuple[dict[str, Any], bool]:
    """The one object that has this key, and whether the reply was bare, valid JSON."""
    if len(reply) > LONGEST_REPLY:
        raise InvalidAnswer(f"The reply is longer than {LONGEST_REPLY:,} characters.")
    try:
        with suppress(json.JSONDecodeError):
            whole = json.loads(reply, object_pairs_hook=_unique, parse_int=float)
            if isinstance(whole, dict) and key in whole:
                return whole, True
        found = [candidate for candidate in _objects(reply) if key in candidate]
    except RecursionError:
        raise InvalidAnswer("The JSON is nested too deeply.") from None
    if not found:
        raise InvalidAnswer(f'The reply holds no complete, valid JSON object with the key "{key}".')
    if any(other != found[0] for other in found[1:]):
        raise InvalidAnswer("The reply holds several different answers. Give exactly one.")
    return found[0], False


def _objects(reply: str) -> Iterator[dict[str, Any]]:
    # Not strict, because models break the lines of a long string. Integers are read as floats,
    # because `int` refuses very long ones with an error of its own.
    decoder = json.JSONDecoder(strict=False, object_pairs_hook=_unique, parse_int=float)
    position = 0
    while opening := _OPENING.search(reply, position):
        try:
            candidate, position = decoder.raw_decode(reply, opening.start())
        except json.JSONDecodeError as error:
            position = max(error.pos, opening.end())
        else:
            yield candidate


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise InvalidAnswer(f"The key {json.dumps(key[:40])} is given more than once.")
    return members
