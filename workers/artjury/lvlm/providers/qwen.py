"""Qwen-VL on DashScope: OpenAI's form, with other meanings for the same errors."""

from artjury.failures import Misconfigured
from artjury.lvlm.providers import openai
from artjury.lvlm.settings import Endpoint
from artjury.lvlm.wire import Complaint, Provider, Question, Refused, Request, bearer

_UNPAID = ("Arrearage", "BillOverdue", "CommodityNotPurchased", "FreeTierOnly", "free allocated")


def request(endpoint: Endpoint, question: Question) -> Request:
    # Not every VL model takes a schema, and JSON mode works only with thinking off.
    return openai.chat(
        endpoint,
        question,
        max_tokens=question.max_tokens,
        response_format={"type": "json_object"} if question.schema else None,
        enable_thinking=False,
    )


def failure(complaint: Complaint) -> Exception | None:
    """`insufficient_quota` is absent on purpose: here it is the tokens-per-minute limit."""
    if complaint.says("data_inspection_failed", "DataInspectionFailed"):
        return Refused(complaint.cause)
    if complaint.says(*_UNPAID, "model_not_found"):
        return Misconfigured(complaint.cause)
    return None


PROVIDER = Provider(
    base_url="https://dashscope-intl.aliyuncs.com/compatible-mode/v1",
    model="qwen3-vl-plus",
    key_variables=("DASHSCOPE_API_KEY",),
    headers=bearer,
    request=request,
    reply=openai.reply,
    failure=failure,
)
