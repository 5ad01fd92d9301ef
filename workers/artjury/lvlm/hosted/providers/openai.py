"""OpenAI's chat completions, which vLLM, Ollama and llama.cpp serve too."""

from urllib.parse import urlsplit

from pydantic import AliasChoices, BaseModel, Field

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
    reasoning: str | None = Field(
        default=None, validation_alias=AliasChoices("reasoning", "reasoning_content")
    )


class _Choice(BaseModel):
    message: _Message = _Message()
    finish_reason: str | None = None


class _Details(BaseModel):
    reasoning_tokens: Tokens = None


class _Usage(BaseModel):
    prompt_tokens: Tokens = None
    completion_tokens: Tokens = None
    completion_tokens_details: _Details | None = None


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    model: str | None = None
    usage: _Usage | None = None
    service_tier: str | None = None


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
    options: Json = {limit: question.max_tokens, "service_tier": "flex" if question.flex else None}
    if question.schema:
        schema = {"name": "answer", "strict": True, "schema": question.schema}
        options["response_format"] = {"type": "json_schema", "json_schema": schema}
    return chat(endpoint, question, **options)


def reply(body: bytes) -> Reply:
    completion = _Completion.model_validate_json(body)
    choice, usage = completion.choices[0], completion.usage or _Usage()
    filtered = "content_filter" if choice.finish_reason == "content_filter" else None
    thinking, text = _thinking_apart(choice.message)
    hidden = (usage.completion_tokens_details or _Details()).reasoning_tokens or 0
    truncated = choice.finish_reason == "length"
    return Reply(
        # A server that misses the end of the thinking files the answer under it.
        text=text or ("" if truncated else thinking),
        model=completion.model,
        input_tokens=usage.prompt_tokens or 0,
        output_tokens=usage.completion_tokens or 0,
        truncated=truncated,
        refusal=choice.message.refusal or filtered,
        thought=len(thinking) > len(text) or 2 * hidden > (usage.completion_tokens or 0),
        flex=completion.service_tier == "flex",
    )


def _thinking_apart(message: _Message) -> tuple[str, str]:
    """Thinking may hold drafts of the answer. Its opening tag may have been in the prompt."""
    closed, _, rest = (message.content or "").rpartition("</think>")
    text, _, unclosed = rest.partition("<think>")
    return (message.reasoning or "") + closed + unclosed, text.strip()


def failure(response: ErrorResponse) -> Exception | None:
    if response.status == 400 and response.says("content_policy_violation", "content_filter"):
        return Refused(response.cause)
    # OpenRouter's moderation. Its other 403s are about the key.
    if response.status == 403 and response.says("flagged"):
        return Refused(response.cause)
    billing = ("insufficient_quota", "balance_exhausted", "usage_limit_exc", "spend_limit_exc")
    if response.says(*billing, "unsupported_parameter", "unsupported_value", "model_not_found"):
        return Misconfigured(response.cause)
    return None


PROVIDER = Provider(
    base_url="https://api.openai.com/v1",
    hosts=r"([\w-]+\.)?api\.openai\.com",
    model="gpt-6-luna",
    key_variables=("OPENAI_API_KEY",),
    headers=bearer,
    request=request,
    reply=reply,
    failure=failure,
    has_flex=True,
)
