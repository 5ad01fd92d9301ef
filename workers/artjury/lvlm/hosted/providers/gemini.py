"""Gemini's generateContent."""

import re
from urllib.parse import quote

from pydantic import BaseModel, ConfigDict
from pydantic.alias_generators import to_camel

from artjury.lvlm.hosted.wire import (
    LONGEST_WAIT,
    ErrorResponse,
    Lost,
    ModelInput,
    Provider,
    Reply,
    Request,
    Tokens,
    given,
)
from artjury.settings.lvlm import Endpoint
from artjury_contracts.failures import Misconfigured, Throttled

_CUT_OFF = ("MAX_TOKENS", "CONTINUATION")
# The reasons for a block keep growing, so it is the others that are listed.
_NOT_BLOCKED = (None, "STOP", "FINISH_REASON_UNSPECIFIED", "MALFORMED_RESPONSE", *_CUT_OFF)


class _Camel(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel)


class _Part(_Camel):
    text: str = ""
    thought: bool = False


class _Content(_Camel):
    parts: list[_Part] = []


class _Candidate(_Camel):
    content: _Content = _Content()
    finish_reason: str | None = None


class _Feedback(_Camel):
    block_reason: str | None = None


class _Usage(_Camel):
    prompt_token_count: Tokens = None
    candidates_token_count: Tokens = None
    thoughts_token_count: Tokens = None
    service_tier: str | None = None


class _Response(_Camel):
    candidates: list[_Candidate] = []
    prompt_feedback: _Feedback = _Feedback()
    usage_metadata: _Usage = _Usage()
    model_version: str | None = None


def request(endpoint: Endpoint, question: ModelInput) -> Request:
    picture = {"inlineData": {"mimeType": "image/jpeg", "data": question.base64}}
    model = quote(str(endpoint.model).removeprefix("models/"), safe="")
    # Thoughts are billed, and use up the token limit. Older models take no level.
    thinking = {"thinkingLevel": "low"} if re.match(r"gemini-[3-9]", model) else None
    chosen = "thinkingConfig" in str(endpoint.extra_body)
    config = given(
        maxOutputTokens=question.max_tokens,
        temperature=endpoint.temperature,
        responseMimeType="application/json" if question.schema else None,
        responseJsonSchema=question.schema,
        thinkingConfig=None if chosen else thinking,
    )
    contents = [{"role": "user", "parts": [{"text": question.prompt}, picture]}]
    tier = "flex" if question.flex else None
    body = given(contents=contents, generationConfig=config, serviceTier=tier)
    return Request(f"/models/{model}:generateContent", body)


def reply(body: bytes) -> Reply:
    response = _Response.model_validate_json(body)
    usage, block = response.usage_metadata, response.prompt_feedback.block_reason
    if not (response.candidates or block):
        raise Lost("gemini answered with no candidates, and gave no reason.")
    candidate = (response.candidates or [_Candidate()])[0]
    ending = candidate.finish_reason
    if ending == "PUP_LIMITED_DISABLED":
        raise Misconfigured("gemini has limited this account under its Prohibited Use Policy.")
    written, thoughts = usage.candidates_token_count or 0, usage.thoughts_token_count or 0
    return Reply(
        text="".join(part.text for part in candidate.content.parts if not part.thought),
        model=response.model_version,
        input_tokens=usage.prompt_token_count or 0,
        output_tokens=written + thoughts,
        truncated=ending in _CUT_OFF,
        refusal=block or (None if ending in _NOT_BLOCKED else ending),
        thought=thoughts > written,
        flex="flex" in (usage.service_tier or "").casefold(),
    )


def failure(response: ErrorResponse) -> Exception | None:
    if response.says("spending cap", "credits are depleted"):
        return Misconfigured(response.cause)
    if response.status == 429:
        # The message is the same for every quota. Only the details differ.
        details = str(response.error.get("details"))
        if "PerDay" in details:
            return Misconfigured(f"The daily quota is used up. {response.cause}")
        delay = re.search(r"retryDelay\W+(\d+(?:\.\d+)?)s", details)
        wait = min(float(delay[1]), LONGEST_WAIT) if delay else response.wait
        return Throttled(response.cause, wait=wait)
    if response.says("API_KEY_INVALID", "FAILED_PRECONDITION"):
        return Misconfigured(response.cause)
    return None


PROVIDER = Provider(
    base_url="https://generativelanguage.googleapis.com/v1beta",
    hosts=r"generativelanguage\.googleapis\.com",
    model="gemini-3.8-flash",
    key_variables=("GOOGLE_API_KEY", "GEMINI_API_KEY"),
    headers=lambda key: {"x-goog-api-key": key},
    request=request,
    reply=reply,
    failure=failure,
    has_flex=True,
)
