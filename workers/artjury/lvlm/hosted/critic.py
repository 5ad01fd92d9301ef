"""Asks a hosted model until its answer is valid, and tells it each time what was wrong."""

import re
from collections.abc import Callable

from artjury.lvlm.answer import (
    STYLE_PROMPT,
    STYLE_SCHEMA,
    critique_schema,
    parse_critique,
    parse_style,
)
from artjury.lvlm.cache import Answer
from artjury.lvlm.hosted.address import with_defaults
from artjury.lvlm.hosted.client import Client
from artjury.lvlm.hosted.wire import Json, ModelInput, Reply
from artjury.lvlm.reply import InvalidAnswer
from artjury.runtime.metrics import LVLM_FIRST_REPLIES
from artjury.settings.lvlm import Endpoint
from artjury_contracts.evaluation import Call
from artjury_contracts.failures import BadItem
from artjury_contracts.messages import Instruction

_GENERATION = {"base_url", "model", "max_tokens", "temperature", "structured", "extra_body"}
_ROOM_TO_THINK = 4
_CUT_OFF = "It was cut off at the token limit (max_tokens). Be briefer."
_THINKS_ON = (
    "Its thinking used up {:,} tokens. Lower its reasoning effort in `lvlm.extra_body`, or raise "
    "`lvlm.max_tokens`."
)
_DECLINES = re.compile(
    r"\bI(?: can\W?(?:no)?t| won\Wt| will not|(?:\Wm| am) (?:unable|not able) to) "
    r"(?:help|assist|comply|fulfil|provide|describe|analy|evaluat|assess|critique|discuss|engage)",
    re.IGNORECASE,
)


def identity(endpoint: Endpoint) -> Json:
    """All that could change an answer, besides the question."""
    return with_defaults(endpoint).model_dump(include=_GENERATION)


class HostedCritic:
    def __init__(self, client: Client) -> None:
        self._client, self._endpoint = client, client.endpoint
        self.provider: str = client.endpoint.provider
        self.identity = identity(client.endpoint)
        self._room = client.endpoint.max_tokens

    async def critique(self, jpeg: bytes, instruction: Instruction, answer: Answer) -> None:
        def read(reply: Reply) -> Json:
            valid = "false"
            try:
                parsed, valid = parse_critique(_whole(reply), instruction.style), "true"
            finally:
                if not answer.invalid:
                    LVLM_FIRST_REPLIES.labels(self.provider, valid).inc()
            answer.call = answer.call.model_copy(update={"clean": parsed.clean})
            return {"sub_scores": parsed.sub_scores, "text": parsed.text}

        await self._insist(jpeg, instruction.text, critique_schema(instruction.style), read, answer)

    async def anchor(self, jpeg: bytes, answer: Answer) -> None:
        """As in the paper, an invalid label is not asked for again."""

        def read(reply: Reply) -> Json:
            guess = parse_style(_whole(reply))
            return guess.model_dump(mode="json") if guess else {}

        await self._insist(jpeg, STYLE_PROMPT, STYLE_SCHEMA, read, answer)

    async def ask(self, jpeg: bytes, prompt: str, schema: Json | None, answer: Answer) -> None:
        await self._insist(jpeg, prompt, schema, lambda reply: {"text": reply.text}, answer)

    async def probe(self) -> None:
        await self._client.probe()

    async def _insist(
        self,
        jpeg: bytes,
        prompt: str,
        schema: Json | None,
        read: Callable[[Reply], Json],
        answer: Answer,
    ) -> None:
        def tally(call: Call) -> None:
            answer.call = _sum(answer.call, call)

        while answer.invalid < self._endpoint.asks:
            correction = answer.fault and f"\n\nYour last reply was not valid. {answer.fault}"
            room = self._room * (2 if answer.truncated else 1)
            question = ModelInput(jpeg, prompt + correction, schema, room)
            reply = await self._client.call(question, tally)
            answer.model = (reply.model or self._client.model)[:200]
            if refusal := reply.refusal or _declined(reply.text):
                answer.state, answer.fault = "refused", " ".join(refusal[:500].split())
                return
            try:
                answer.value, answer.state = read(reply), "answered"
                return
            except InvalidAnswer as invalid:
                answer.invalid += 1
                answer.fault = str(invalid)
                answer.truncated |= reply.truncated
            if reply.truncated and reply.thought:
                # It will think about every picture, so all later calls get the room at once.
                self._room = _ROOM_TO_THINK * self._endpoint.max_tokens
                if room > self._room:
                    answer.fault = _THINKS_ON.format(room)
                    break
        # A replayed dead letter starts afresh.
        fault, count, answer.fault, answer.invalid = answer.fault, answer.invalid, "", 0
        raise BadItem(f"{answer.model} gave {count} invalid answers. {fault}")


def _whole(reply: Reply) -> str:
    if reply.truncated:
        raise InvalidAnswer(_CUT_OFF)
    return reply.text


def _declined(text: str) -> str | None:
    """Gemini and self-hosted models may refuse in a sentence or two of prose."""
    return text if len(text) < 600 and "{" not in text and _DECLINES.search(text) else None


def _sum(before: Call, call: Call) -> Call:
    return Call(
        tries=before.tries + call.tries,
        input_tokens=before.input_tokens + call.input_tokens,
        output_tokens=before.output_tokens + call.output_tokens,
        seconds=round(before.seconds + call.seconds, 3),
        cost=None if call.cost is None else (before.cost or 0) + call.cost,
    )
