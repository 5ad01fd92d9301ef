"""Qwen-VL on DashScope: OpenAI's form, with other meanings for the same errors."""

from artjury.lvlm.hosted.providers import openai
from artjury.lvlm.hosted.wire import ErrorResponse, ModelInput, Provider, Refused, Request, bearer
from artjury.settings.lvlm import Endpoint
from artjury_contracts.failures import Misconfigured

_UNPAID = ("Arrearage", "BillOverdue", "CommodityNotPurchased", "FreeTierOnly", "free allocated")


def request(endpoint: Endpoint, question: ModelInput) -> Request:
    # Not every VL model takes a schema, and JSON mode works only with thinking off.
    return openai.chat(
        endpoint,
        question,
        max_tokens=question.max_tokens,
        response_format={"type": "json_object"} if question.schema else None,
        enable_thinking=False,
    )


def failure(response: ErrorResponse) -> Exception | None:
    """`insufficient_quota` is absent on purpose: here it is the tokens-per-minute limit."""
    if response.says("data_inspection_failed", "DataInspectionFailed"):
        return Refused(response.cause)
    if response.says(*_UNPAID, "model_not_found"):
        return Misconfigured(response.cause)
    return None


PROVIDER = Provider(
    base_url="https://dashscope-intl.aliyuncs.com/compatible-mode/v1",
    hosts=r"([\w-]+\.)?dashscope(-[a-z]+)?\.aliyuncs\.com",
    model="qwen3.7-plus",
    key_variables=("DASHSCOPE_API_KEY",),
    headers=bearer,
    request=request,
    reply=openai.reply,
    failure=failure,
)
