"""Each provider's requests, and the replies from bug reports that the stand-in does not make."""

import json
import time
from email.utils import formatdate

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from multidict import CIMultiDict
from pydantic import ValidationError

from artjury.lvlm.hosted.address import with_defaults
from artjury.lvlm.hosted.error_responses import late_error, read_error_response, usual_failure
from artjury.lvlm.hosted.providers import PROVIDERS, gemini, openai
from artjury.lvlm.hosted.wire import ModelInput, Refused, Rejected
from artjury.settings.load import load_settings
from artjury.settings.lvlm import Endpoint
from artjury_contracts.failures import Misconfigured, Throttled, TryFailed

SCHEMA = {"type": "object"}


def body_for(provider, **endpoint):
    endpoint = Endpoint(**{"model": "m", "base_url": PROVIDERS[provider].base_url} | endpoint)
    return PROVIDERS[provider].request(endpoint, ModelInput(b"jpeg", "Well?", SCHEMA, 99)).body


def failure_of(provider, status, body, **headers):
    error_response = read_error_response(
        provider, status, CIMultiDict(headers), json.dumps(body).encode()
    )
    return PROVIDERS[provider].failure(error_response) or usual_failure(error_response)


def test_each_provider_is_asked_for_structured_output_in_its_own_way():
    strict = {"name": "answer", "strict": True, "schema": SCHEMA}
    assert body_for("openai")["response_format"] == {"type": "json_schema", "json_schema": strict}
    assert body_for("qwen")["response_format"] == {"type": "json_object"}
    assert body_for("gemini")["generationConfig"]["responseJsonSchema"] == SCHEMA
    assert body_for("anthropic")["output_config"]["format"]["schema"] == SCHEMA


def test_a_temperature_is_sent_only_if_one_is_set(provider):
    assert "temperature" not in str(body_for(provider))
    sent = "'temperature': 0.0" in str(body_for(provider, temperature=0))
    assert sent == (provider != "anthropic")


def test_gemini_is_asked_to_think_little_unless_the_user_chooses():
    def thinking(**endpoint):
        return body_for("gemini", **endpoint)["generationConfig"].get("thinkingConfig")

    assert thinking(model="gemini-3.8-flash") == {"thinkingLevel": "low"}
    assert thinking(model="gemini-2.5-flash") is None
    own = {"generationConfig": {"thinkingConfig": {"thinkingBudget": 0}}}
    assert thinking(model="gemini-3.8-flash", extra_body=own) is None


@pytest.mark.parametrize(
    ("message", "text"),
    [
        ({"content": '<think>{"a": 1}</think>\n{"a": 2}'}, '{"a": 2}'),
        ({"content": 'The opening tag was in the prompt. {"a": 1}</think>{"a": 2}'}, '{"a": 2}'),
        ({"content": None, "reasoning_content": '{"a": 2}'}, '{"a": 2}'),
        ({"content": '{"a": 2}', "reasoning": '{"a": 1}'}, '{"a": 2}'),
    ],
)
def test_thinking_is_no_part_of_an_answer_unless_it_is_all_there_is(message, text):
    assert openai.reply(json.dumps({"choices": [{"message": message}]})).text == text


@pytest.mark.parametrize(
    ("body", "kind"),
    [
        ({"error": {"code": 502, "message": "Provider returned error"}}, TryFailed),
        ({"error": {"code": 429, "message": "Rate limited upstream"}}, Throttled),
        ({"error": {"code": 402, "message": "Insufficient credits"}}, Misconfigured),
        ({"choices": [{"finish_reason": "error", "error": {"code": 502}}]}, TryFailed),
    ],
)
def test_an_error_under_status_200_is_read_by_its_own_code(body, kind):
    assert type(failure_of("openai", 200, json.loads(late_error(json.dumps(body))))) is kind
    assert late_error(b'{"error": null, "choices": [{"message": {}}]}') is None


@pytest.mark.parametrize(
    ("given", "used"),
    [
        ("https://studio.openai.azure.com/", "https://studio.openai.azure.com/openai/v1"),
        ("https://openrouter.ai", "https://openrouter.ai/api/v1"),
        ("http://127.0.0.1:11434", "http://127.0.0.1:11434/v1"),
        ("https://gateway.example/openai", "https://gateway.example/openai"),
    ],
)
def test_a_bare_host_gets_the_path_that_it_serves(given, used):
    assert with_defaults(Endpoint(provider="openai", base_url=given)).base_url == used


def test_the_token_limit_has_the_name_that_the_server_reads():
    assert body_for("openai")["max_completion_tokens"] == 99
    assert body_for("openai", base_url="http://localhost:11434/v1")["max_tokens"] == 99
    assert body_for("openai", max_tokens_field="max_tokens")["max_tokens"] == 99


@pytest.mark.parametrize(
    ("provider", "status", "body", "kind"),
    [
        ("openai", 429, {"error": {"type": "insufficient_quota", "code": None}}, Misconfigured),
        ("openai", 429, {"error": {"code": "project_spend_limit_exceeded"}}, Misconfigured),
        ("openai", 400, {"error": {"code": "unsupported_parameter"}}, Misconfigured),
        ("openai", 400, {"error": {"code": "content_policy_violation"}}, Refused),
        ("openai", 404, {"error": "model 'llava' not found"}, Misconfigured),
        ("openai", 403, {"error": {"metadata": {"flagged_input": "..."}}}, Refused),
        ("openai", 403, {"error": {"message": "Key limit exceeded"}}, Misconfigured),
        ("openai", 307, "", Misconfigured),
        ("openai", 408, None, TryFailed),
        ("qwen", 429, {"error": {"code": "insufficient_quota"}}, Throttled),
        ("qwen", 429, {"code": "PrepaidBillOverdue"}, Misconfigured),
        ("qwen", 400, {"code": "DataInspectionFailed"}, Refused),
        ("qwen", 400, {"message": "Unable to download during data inspection"}, Rejected),
        ("gemini", 429, [{"error": {"message": "Check your billing details."}}], Throttled),
        ("anthropic", 402, {"error": {"type": "billing_error"}}, Misconfigured),
        (
            "anthropic",
            429,
            {"error": {"details": {"error_code": "enforced_spend_limit_reached"}}},
            Misconfigured,
        ),
    ],
)
def test_failures_are_told_apart_by_the_body(provider, status, body, kind):
    assert type(failure_of(provider, status, body)) is kind


@pytest.mark.parametrize(
    ("headers", "wait"),
    [
        ({"retry-after-ms": "250", "retry-after": "1"}, 0.25),
        ({"retry-after": "1.5"}, 1.5),
        ({"retry-after": "86400"}, 600),
        ({"retry-after": "nan"}, 0),
        ({"retry-after": "soon"}, 0),
    ],
)
def test_a_wait_is_read_from_the_headers_and_bounded(headers, wait):
    assert failure_of("openai", 429, {}, **headers).wait == wait


def test_a_wait_may_be_a_date():
    headers = {"retry-after": formatdate(time.time() + 30, usegmt=True)}
    assert 25 < failure_of("openai", 503, {}, **headers).wait <= 30


def test_the_ends_of_a_key_that_a_provider_quotes_are_dropped():
    error = {"error": {"message": "Incorrect API key provided: sk-proj-ab********wxyz."}}
    assert "provided: [key]." in str(failure_of("openai", 401, error))


@pytest.mark.parametrize("reason", ["SAFETY", "RECITATION", "OTHER", "A_REASON_OF_NEXT_YEAR"])
def test_a_gemini_candidate_with_no_content_is_a_refusal(reason):
    assert gemini.reply(json.dumps({"candidates": [{"finishReason": reason}]})).refusal == reason


def test_geminis_thoughts_are_no_part_of_its_answer():
    parts = [{"text": "Hm.", "thought": True}, {"text": "{"}, {"text": "}"}]
    assert gemini.reply(json.dumps({"candidates": [{"content": {"parts": parts}}]})).text == "{}"


def test_openais_content_filter_is_a_refusal():
    assert openai.reply(json.dumps({"choices": [{"finish_reason": "content_filter"}]})).refusal


KEYS = st.sampled_from(
    "error message code type details choices content text usage candidates parts model".split()  # noqa: SIM905
)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=4),
)


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(st.sampled_from(list(PROVIDERS)), st.integers(201, 599), JSON)
def test_any_body_gives_a_reply_or_a_known_failure(provider, status, body):
    assert isinstance(failure_of(provider, status, body), TryFailed | Misconfigured)
    try:
        reply = PROVIDERS[provider].reply(json.dumps(body).encode())
    except (ValidationError, TryFailed):
        return
    assert isinstance(reply.text, str)


def test_a_key_alone_switches_no_provider(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-1")
    monkeypatch.setenv("ARTJURY_LVLM__API_KEY", "sk-2")
    assert [endpoint.provider for endpoint in load_settings().lvlm.endpoints] == ["local"]


def test_the_fallback_is_set_from_the_environment(monkeypatch):
    monkeypatch.setenv("ARTJURY_LVLM__FALLBACK__PROVIDER", "openai")
    monkeypatch.setenv("ARTJURY_LVLM__FALLBACK__BASE_URL", "http://vllm:8000/v1/chat/completions/")
    assert load_settings().lvlm.endpoints[1].base_url == "http://vllm:8000/v1"


@pytest.mark.parametrize(
    ("lvlm", "message"),
    [
        ({"provider": "qwen", "spending_cap": 5}, "needs input_price and output_price"),
        ({"input_price": 1}, "set both"),
        ({"base_url": "localhost:8000"}, "must start with http"),
        ({"base_url": "https://me:secret@host/v1"}, "no password"),
        ({"base_url": "https://host/v1?key=secret"}, "no password or query"),
    ],
)
def test_wrong_settings_are_refused_at_start_up(lvlm, message):
    with pytest.raises(Misconfigured, match=message) as caught:
        load_settings(lvlm=lvlm)
    assert "secret" not in str(caught.value)


async def test_a_missing_key_is_named_before_any_call(rig):
    with pytest.raises(Misconfigured, match="ANTHROPIC_API_KEY"):
        await rig.critic("anthropic", base_url=None, api_key=None)
