"""The four wire formats, from the server's side."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from aiohttp import web

from artjury_loadtest.standin.faults import Fault

Json = dict[str, Any]
MODEL = "stand-in"
INPUT_TOKENS, OUTPUT_TOKENS = 1000, 200
_CUT_OFF = (Fault.TRUNCATED, Fault.THINKS_ON)


class Dialect(NamedTuple):
    route: str
    read: Callable[[Json], tuple[str, str]]
    """The prompt, and the picture in base64. Raises `LookupError` on a request of another form."""
    answer: Callable[[str, Fault | None, Json], Json]
    """From the text, the fault and the request."""
    errors: dict[Fault, tuple[int, str, str]]
    """The status, the code and the message."""
    error: Callable[[int, str, str, float], web.Response]


def _retry_after(wait: float) -> dict[str, str]:
    return {"Retry-After": str(math.ceil(wait))} if wait else {}


def _parts(parts: list[Json]) -> Json:
    return {name: value for part in parts for name, value in part.items()}


def _read_chat(body: Json) -> tuple[str, str]:
    parts = _parts(body["messages"][0]["content"])
    return parts["text"], parts["image_url"]["url"].split("data:image/jpeg;base64,")[1]


def _answer_chat(text: str, fault: Fault | None, request: Json) -> Json:
    if fault == Fault.LATE_ERROR:
        return {"error": {"code": 502, "message": "Provider returned error"}}
    message = {"role": "assistant", "content": text, "refusal": None}
    if fault == Fault.REFUSAL:
        message |= {"content": None, "refusal": "I can't assist with that."}
    elif fault == Fault.THINK_TAGS:
        message["content"] = f'<think>Perhaps {{"Sub_Scores": {{}}, "Style": ""}}</think>{text}'
    elif fault in (Fault.IN_REASONING, Fault.THINKS_ON):
        message |= {"content": "", "reasoning": text if fault == Fault.IN_REASONING else "Hm."}
    choice = {"message": message, "finish_reason": "length" if fault in _CUT_OFF else "stop"}
    usage = {"prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS}
    return {
        "model": MODEL,
        "choices": [] if fault == Fault.EMPTY else [choice],
        "usage": usage,
        "service_tier": request.get("service_tier", "default"),
    }


def _error_chat(status: int, code: str, message: str, wait: float) -> web.Response:
    error = {"message": message, "type": "invalid_request_error", "code": code}
    return web.json_response({"error": error}, status=status, headers=_retry_after(wait))


def _read_gemini(body: Json) -> tuple[str, str]:
    parts = _parts(body["contents"][0]["parts"])
    return parts["text"], parts["inlineData"]["data"]


def _answer_gemini(text: str, fault: Fault | None, request: Json) -> Json:
    usage = {
        "promptTokenCount": INPUT_TOKENS,
        "thoughtsTokenCount": OUTPUT_TOKENS // 2,
        "serviceTier": request.get("serviceTier", "standard"),
    }
    body: Json = {"modelVersion": MODEL, "usageMetadata": usage}
    if fault == Fault.REFUSAL:
        return body | {"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}}
    if fault == Fault.THINKS_ON:
        return body | {"candidates": [{"content": {"role": "model"}, "finishReason": "MAX_TOKENS"}]}
    if fault == Fault.EMPTY:
        return body
    usage["candidatesTokenCount"] = OUTPUT_TOKENS // 2
    ending = "MAX_TOKENS" if fault == Fault.TRUNCATED else "STOP"
    return body | {"candidates": [{"content": {"parts": [{"text": text}]}, "finishReason": ending}]}


def _error_gemini(status: int, code: str, message: str, wait: float) -> web.Response:
    details: list[Json] = [{"@type": "type.googleapis.com/google.rpc.ErrorInfo", "reason": code}]
    if status == 429:
        quota = [{"quotaId": f"GenerateRequests{code}PerProjectPerModel"}]
        details = [
            {"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": quota},
            {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": f"{wait:.3f}s"},
        ]
        code = "RESOURCE_EXHAUSTED"
    error = {"code": status, "message": message, "status": code, "details": details}
    return web.json_response({"error": error}, status=status)


def _read_anthropic(body: Json) -> tuple[str, str]:
    if "temperature" in body:
        raise LookupError("temperature")
    parts = _parts(body["messages"][0]["content"])
    return parts["text"], parts["source"]["data"]


def _answer_anthropic(text: str, fault: Fault | None, _: Json) -> Json:
    blocks = [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": text}]
    endings: dict[Fault | None, str] = {
        Fault.REFUSAL: "refusal",
        Fault.TRUNCATED: "max_tokens",
        Fault.THINKS_ON: "max_tokens",
    }
    kept: dict[Fault | None, int] = {Fault.REFUSAL: 0, Fault.EMPTY: 0, Fault.THINKS_ON: 1}
    return {
        "model": MODEL,
        "content": blocks[: kept.get(fault)],
        "stop_reason": endings.get(fault, "end_turn"),
        "usage": {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS},
    }


def _error_anthropic(status: int, code: str, message: str, wait: float) -> web.Response:
    body = {"type": "error", "error": {"type": code, "message": message}}
    return web.json_response(body, status=status, headers=_retry_after(wait))


_QUOTA = "You exceeded your current quota, please check your plan and billing details."
_OPENAI_ERRORS = {
    Fault.SERVER_ERROR: (500, "server_error", "The server had an error."),
    Fault.OVERLOADED: (503, "server_error", "The model is overloaded."),
    Fault.THROTTLED: (429, "rate_limit_exceeded", "Rate limit reached."),
    Fault.BAD_PICTURE: (400, "image_parse_error", "The image could not be read."),
    Fault.BAD_KEY: (401, "invalid_api_key", "Incorrect API key provided: KEY_SENT."),
    Fault.UNKNOWN_MODEL: (404, "model_not_found", "The model does not exist."),
    Fault.BAD_PARAMETER: (400, "unsupported_value", "'temperature' is not supported."),
    Fault.NO_CREDIT: (429, "insufficient_quota", _QUOTA),
    Fault.SPENDING_CAP: (429, "project_spend_limit_exceeded", "The project's limit is reached."),
    Fault.PREPAID_SPENT: (402, "payment_required", "Insufficient credits."),
    Fault.MODERATED: (403, "forbidden", "This model requires moderation. Your input was flagged."),
    Fault.FLEX_FULL: (429, "resource_unavailable", "Resource unavailable."),
    Fault.NO_FLEX: (400, "invalid_request_error", "Unsupported service_tier: flex"),
}
_QWEN_ERRORS = _OPENAI_ERRORS | {
    Fault.THROTTLED: (429, "insufficient_quota", _QUOTA),
    Fault.REFUSAL: (400, "data_inspection_failed", "Input data may contain inappropriate content."),
    Fault.BAD_PARAMETER: (400, "invalid_parameter_error", "'temperature' is out of range."),
    Fault.NO_CREDIT: (400, "Arrearage", "Access denied: the account is not in good standing."),
    Fault.SPENDING_CAP: (403, "AllocationQuota.FreeTierOnly", "The free tier is used up."),
    Fault.MODERATED: (400, "data_inspection_failed", "Output data may be inappropriate."),
}
_GEMINI_ERRORS = {
    Fault.SERVER_ERROR: (500, "INTERNAL", "An internal error has occurred."),
    Fault.OVERLOADED: (503, "UNAVAILABLE", "The model is overloaded."),
    Fault.THROTTLED: (429, "PerMinute", _QUOTA),
    Fault.BAD_PICTURE: (400, "INVALID_ARGUMENT", "Unable to process input image."),
    Fault.BAD_KEY: (400, "API_KEY_INVALID", "API key not valid: KEY_SENT."),
    Fault.UNKNOWN_MODEL: (404, "NOT_FOUND", "The model is not found."),
    Fault.BAD_PARAMETER: (400, "INVALID_ARGUMENT", "'temperature' is out of range."),
    Fault.NO_CREDIT: (429, "PerDay", _QUOTA),
    Fault.SPENDING_CAP: (429, "", "Your project has exceeded its monthly spending cap."),
    Fault.PREPAID_SPENT: (429, "", "Your prepayment credits are depleted."),
    Fault.FLEX_FULL: (503, "UNAVAILABLE", "The model is overloaded."),
    Fault.NO_FLEX: (400, "INVALID_ARGUMENT", "The flex tier is not supported for this model."),
}
_ANTHROPIC_ERRORS = {
    Fault.SERVER_ERROR: (500, "api_error", "Internal server error."),
    Fault.OVERLOADED: (529, "overloaded_error", "Overloaded."),
    Fault.THROTTLED: (429, "rate_limit_error", "Rate limit reached."),
    Fault.BAD_PICTURE: (400, "invalid_request_error", "Could not process image."),
    Fault.BAD_KEY: (401, "authentication_error", "Invalid key: KEY_SENT."),
    Fault.UNKNOWN_MODEL: (404, "not_found_error", "No such model."),
    Fault.BAD_PARAMETER: (400, "invalid_request_error", "'temperature' is deprecated."),
    Fault.NO_CREDIT: (400, "invalid_request_error", "Your credit balance is too low."),
    Fault.SPENDING_CAP: (429, "contract_spend_limit_reached", "The spend limit is reached."),
    Fault.PREPAID_SPENT: (402, "billing_error", "There is a problem with your payment."),
    Fault.MODERATED: (400, "invalid_request_error", "Output blocked by content filtering policy"),
}

DIALECTS = {
    "openai": Dialect(
        "/v1/chat/completions", _read_chat, _answer_chat, _OPENAI_ERRORS, _error_chat
    ),
    "qwen": Dialect(
        "/compatible-mode/v1/chat/completions", _read_chat, _answer_chat, _QWEN_ERRORS, _error_chat
    ),
    "gemini": Dialect(
        "/v1beta/models/{model}:generateContent",
        _read_gemini,
        _answer_gemini,
        _GEMINI_ERRORS,
        _error_gemini,
    ),
    "anthropic": Dialect(
        "/v1/messages", _read_anthropic, _answer_anthropic, _ANTHROPIC_ERRORS, _error_anthropic
    ),
}
