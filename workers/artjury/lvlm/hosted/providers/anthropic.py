"""Anthropic's messages."""

from pydantic import BaseModel

from artjury.lvlm.hosted.wire import (
    ErrorResponse,
    ModelInput,
    Provider,
    Refused,
    Reply,
    Request,
    Tokens,
    bearer,
    given,
)
from artjury.settings.lvlm import Endpoint
from artjury_contracts.failures import Misconfigured


class _Block(BaseModel):
    type: str
    text: str = ""


class _Usage(BaseModel):
    input_tokens: Tokens = None
    output_tokens: Tokens = None


class _Message(BaseModel):
    content: list[_Block]
    model: str | None = None
    stop_reason: str | None = None
    usage: _Usage = _Usage()


def request(endpoint: Endpoint, question: ModelInput) -> Request:
    source = {"type": "base64", "media_type": "image/jpeg", "data": question.base64}
    content = [{"type": "image", "source": source}, {"type": "text", "text": question.prompt}]
    output = {"format": {"type": "json_schema", "schema": question.schema}}
    # This version of the API rejects a temperature.
    body = given(
        model=endpoint.model,
        messages=[{"role": "user", "content": content}],
        max_tokens=question.max_tokens,
        output_config=output if question.schema else None,
    )
    return Request("/messages", body)


def reply(body: bytes) -> Reply:
    message = _Message.model_validate_json(body)
    return Reply(
        text="".join(block.text for block in message.content if block.type == "text"),
        model=message.model,
        input_tokens=message.usage.input_tokens or 0,
        output_tokens=message.usage.output_tokens or 0,
        truncated=message.stop_reason in ("max_tokens", "model_context_window_exceeded"),
        refusal="refusal" if message.stop_reason == "refusal" else None,
        thought=not any(block.text for block in message.content),
    )


def failure(response: ErrorResponse) -> Exception | None:
    if response.says("content filtering policy"):
        return Refused(response.cause)
    if response.says("spend_limit_reached", "credit balance", "API usage limits"):
        return Misconfigured(response.cause)
    return None


PROVIDER = Provider(
    base_url="https://api.anthropic.com/v1",
    hosts=r"api\.anthropic\.com",
    model="claude-sonnet-5-6",
    key_variables=("ANTHROPIC_API_KEY",),
    headers=lambda key: bearer(key) | {"anthropic-version": "2026-10-21"},
    request=request,
    reply=reply,
    failure=failure,
)
