"""OpenAI's chat completions, which vLLM, Ollama and llama.cpp serve too."""

from urllib.parse import urlsplit

from pydantic import BaseModel, Field

from artjury.lvlm.hosted.wire import (
    ErrorResponse,
    Json,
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


class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None


class _Choice(BaseModel):
    message: _Message = _Message()
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: Tokens = None
    completion_tokens: Tokens = None


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    model: str | None = None
    usage: _Usage | None = None


def chat(endpoint: Endpoint, question: ModelInput, **options: object) -> Request:
    # The text goes first, because only a shared prefix is cached.
    content = [
        {"type": "text", "text": question.prompt},
        {"type": "image_url", "image_url": {"url": f"data:image/jpeg;base64,{question.base64}"}},
    ]
    messages = [{"role": "user", "content": content}]
    body = given(model=endpoint.model, messages=messages, temperature=endpoint.temperature)
    return Request("/chat/completions", body | given(**options))


def request(endpoint: Endpoint, question: ModelInput) -> Request:
    # OpenAI's reasoning models refuse the old name, and Ollama ignores the new one.
    at_openai = str(urlsplit(endpoint.base_url).hostname).endswith((".openai.com", ".azure.com"))
    limit = endpoint.max_tokens_field or ("max_completion_tokens" if at_openai else "max_tokens")
    options: Json = {limit: question.max_tokens}
    if question.schema:
        schema = {"name": "answer", "strict": True, "schema": question.schema}
        options["response_format"] = {"type": "json_schema", "json_schema": schema}
    return chat(endpoint, question, **options)


def reply(body: bytes) -> Reply:
    completion = _Completion.model_validate_json(body)
    choice, usage = completion.choices[0], completion.usage or _Usage()
    filtered = "content_filter" if choice.finish_reason == "content_filter" else None
    return Reply(
        text=choice.message.content or "",
        model=completion.model,
        input_tokens=usage.prompt_tokens or 0,
        output_tokens=usage.completion_tokens or 0,
        truncated=choice.finish_reason == "length",
        refusal=choice.message.refusal or filtered,
    )


def failure(response: ErrorResponse) -> Exception | None:
    if response.status == 400 and response.says("content_policy_violation", "content_filter"):
        return Refused(response.cause)
    billing = ("insufficient_quota", "balance_exhausted", "usage_limit_exc", "spend_limit_exc")
    if response.says(*billing, "unsupported_parameter", "unsupported_value", "model_not_found"):
        return Misconfigured(response.cause)
    return None


PROVIDER = Provider(
    base_url="https://api.openai.com/v1",
    model="gpt-6-luna",
    key_variables=("OPENAI_API_KEY",),
    headers=bearer,
    request=request,
    reply=reply,
    failure=failure,
)
