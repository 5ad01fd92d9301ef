"""The critic against the stand-in server, in each provider's format."""

import asyncio
import base64
import gc
import io
import subprocess
import sys
import traceback
from contextlib import suppress

import pytest
from PIL import Image

from artjury.lvlm.hosted.wire import Refused
from artjury.runtime.retry import TriesUsedUp
from artjury.runtime.waits import current_waits
from artjury_contracts.failures import BadItem, Misconfigured, ServiceDown, Throttled, TryFailed
from artjury_loadtest.standin.faults import Fault
from artjury_loadtest.standin.server import StandIn, at_random

LASTING = [
    Fault.BAD_KEY,
    Fault.UNKNOWN_MODEL,
    Fault.BAD_PARAMETER,
    Fault.NO_CREDIT,
    Fault.SPENDING_CAP,
    Fault.PREPAID_SPENT,
]


async def test_a_critique_says_who_answered_and_what_it_took(rig, provider):
    rig.server.latency = 0.02
    critic = await rig.critic(provider, model="asked-for", input_price=2, output_price=10)
    critique = await rig.critique(critic)
    assert (critique.provider, critique.model) == (provider, "stand-in")
    call = critique.call
    assert (call.tries, call.input_tokens, call.output_tokens) == (1, 1000, 200)
    assert call.cost == pytest.approx(0.004) and call.seconds >= 0.02
    assert call.clean and not call.cached
    (asked,) = rig.asked
    assert (asked.prompt, asked.key) == (rig.instruction.text, rig.key)
    assert base64.b64decode(asked.picture) == rig.picture()


async def test_json_in_a_fence_is_accepted_and_marked_unclean(rig):
    rig.script(Fault.FENCED)
    call = (await rig.critique(await rig.critic())).call
    assert (call.tries, call.clean, call.cost) == (1, False, None)


@pytest.mark.parametrize(
    ("fault", "told"),
    [
        (Fault.PROSE, "JSON"),
        (Fault.OTHER_KEYS, "Sub_Scores"),
        (Fault.NAN, "NaN"),
        (Fault.WORD_FOR_SCORE, '"high"'),
        (Fault.OUT_OF_RANGE, "140"),
        (Fault.WRONG_STYLE, "Dada"),
    ],
)
async def test_an_invalid_answer_is_asked_for_again_saying_what_was_wrong(rig, fault, told):
    rig.script(fault)
    critique = await rig.critique(await rig.critic())
    assert (critique.call.tries, critique.call.input_tokens) == (2, 2000)
    assert told in rig.asked[1].prompt.removeprefix(rig.instruction.text)


async def test_a_cut_off_answer_is_asked_for_again_with_more_room(rig, provider):
    rig.script(Fault.TRUNCATED)
    await rig.critique(await rig.critic(provider, max_tokens=777))
    assert "cut off" in rig.asked[1].prompt
    assert ": 1554" in str(rig.asked[1].body)


async def test_a_model_that_thinks_is_cut_off_once_and_then_has_room(rig, provider):
    rig.script(Fault.THINKS_ON)
    critic = await rig.critic(provider, max_tokens=777)
    assert [(await rig.critique(critic, number)).call.tries for number in (0, 1)] == [2, 1]
    assert ": 3108" in str(rig.asked[2].body)


async def test_endless_thinking_is_paid_for_twice_and_named(rig, provider):
    rig.script(then=Fault.THINKS_ON)
    with pytest.raises(BadItem, match="thinking used up 16,384 tokens"):
        await rig.critique(await rig.critic(provider))
    assert len(rig.asked) == 2


@pytest.mark.parametrize("fault", [Fault.THINK_TAGS, Fault.IN_REASONING])
async def test_an_answer_among_thoughts_is_taken_at_once(rig, fault):
    rig.script(fault)
    assert (await rig.critique(await rig.critic())).call.tries == 1


@pytest.mark.parametrize("provider", ["openai", "qwen", "anthropic"])
async def test_a_moderated_picture_goes_to_the_fallback(rig, provider):
    rig.script(Fault.MODERATED)
    critic = await rig.critic(provider, fallback=rig.settings("gemini"))
    assert (await rig.critique(critic)).provider == "gemini"


async def test_a_wait_for_the_quota_is_shown_with_its_cause(rig):
    rig.server.quota, rig.server.window = 0, 7
    critic = await rig.critic()
    for number in range(3):
        with pytest.raises(Throttled):
            await rig.critique(critic, number)
    held = asyncio.create_task(rig.critique(critic, 3))
    await asyncio.sleep(0.3)
    assert "Rate limit reached" in current_waits()[0].cause
    held.cancel()


async def test_nonsense_is_paid_for_a_bounded_number_of_times_and_gives_no_score(rig):
    rig.script(Fault.PROSE, Fault.SERVER_ERROR, None, then=Fault.OUT_OF_RANGE)
    critic = await rig.critic(asks=3)
    with pytest.raises(BadItem, match=r"3 invalid answers.*140"):
        await rig.retrier(critic).run(lambda: rig.critique(critic))
    assert len(rig.asked) == 3 + 2  # The server error, and the probe that followed it.
    rig.script()
    assert (await rig.critique(critic)).call.tries == 5


@pytest.mark.parametrize("fault", [Fault.SERVER_ERROR, Fault.OVERLOADED, Fault.HTML, Fault.DROPPED])
async def test_a_broken_reply_is_a_failed_try(rig, provider, fault):
    rig.script(fault)
    critic = await rig.critic(provider)
    with pytest.raises(TryFailed) as caught:
        await rig.critique(critic)
    assert not isinstance(caught.value, Throttled)
    assert (await rig.critique(critic)).call.tries == 2


async def test_a_slow_reply_is_a_failed_try(rig):
    rig.server.latency = 5
    with pytest.raises(TryFailed, match=r"no reply in 0\.05 s"):
        await rig.critique(await rig.critic(timeout=0.05))


async def test_a_429_carries_the_wait_that_the_provider_asked_for(rig, provider):
    rig.server.quota, rig.server.window = 0, 7
    with pytest.raises(Throttled) as caught:
        await rig.critique(await rig.critic(provider))
    assert caught.value.wait == 7


@pytest.mark.parametrize("fault", LASTING)
async def test_a_wrong_setting_stops_the_run_and_never_shows_the_key(rig, provider, fault):
    rig.script(then=fault)
    critic = await rig.critic(provider)
    with pytest.raises(Misconfigured, match=f"{provider} answered 4") as caught:
        await rig.retrier(critic).run(lambda: rig.critique(critic))
    assert rig.key not in "".join(traceback.format_exception(caught.value))
    with pytest.raises(Misconfigured):
        await critic.probe()
    rig.script()
    await critic.probe()
    await rig.critique(critic)


async def test_a_picture_that_the_provider_rejects_fails_alone(rig, provider):
    poison = base64.b64encode(rig.picture(13)).decode()
    rig.server.choose_fault = lambda asked: Fault.BAD_PICTURE if asked.picture == poison else None
    critic = await rig.critic(provider)
    with pytest.raises(TriesUsedUp, match="image"):
        await rig.retrier(critic).run(lambda: rig.critique(critic, 13))
    assert rig.server.counts["bad_picture"] == 8


async def test_the_probe_is_free_while_calls_work_and_trusts_no_cached_answer(rig):
    critic = await rig.critic()
    await rig.critique(critic)
    await critic.probe()
    assert len(rig.asked) == 1
    rig.script(then=Fault.OVERLOADED)
    with pytest.raises(TryFailed):
        await rig.critique(critic, 1)
    assert (await rig.critique(critic)).call.cached
    with pytest.raises(TryFailed):
        await critic.probe()
    assert rig.asked[-1].body["response_format"] == rig.asked[0].body["response_format"]


async def test_the_probe_waits_as_long_as_the_provider_asked(rig):
    rig.server.quota, rig.server.window = 1, 0.3
    critic = await rig.critic("gemini")
    await rig.critique(critic)
    rig.server.quota = 0
    with pytest.raises(Throttled):
        await rig.critique(critic, 1)
    rig.server.quota = 1
    await asyncio.sleep(0.01)
    await critic.probe()


async def test_an_outage_holds_the_work_until_the_server_is_back(rig):
    async with StandIn().serving() as server:
        critic = await rig.critic(base_url=server.url)
    with pytest.raises(ServiceDown, match="cannot be reached"):
        await rig.critique(critic)
    waiting = asyncio.create_task(rig.retrier(critic).run(lambda: rig.critique(critic)))
    await asyncio.sleep(0.5)
    async with server.serving(port=int(server.url.rpartition(":")[2])):
        assert (await waiting).model == "stand-in"


@pytest.mark.parametrize("fault", [Fault.REFUSAL, Fault.PROSE_REFUSAL])
async def test_a_refusal_is_its_own_outcome_and_is_not_asked_for_again(rig, provider, fault):
    rig.script(fault)
    for _ in range(2):
        with pytest.raises(Refused, match="refused the picture"):
            await rig.critique(await rig.critic(provider))
    assert len(rig.asked) == 1


async def test_the_fallback_takes_refusals_and_nothing_else(rig):
    critic = await rig.critic("gemini", fallback=rig.settings("qwen", api_key="another-key"))
    rig.script(Fault.REFUSAL, None, Fault.SERVER_ERROR)
    assert (await rig.critique(critic)).provider == "qwen"
    with pytest.raises(TryFailed):
        await rig.critique(critic, 1)
    assert [asked.key for asked in rig.asked] == [rig.key, "another-key", rig.key]


async def test_the_anchor_is_neutral_after_an_invalid_label_or_a_refusal(rig, provider):
    critic = await rig.critic(provider)
    rig.script(None, Fault.WRONG_STYLE, Fault.REFUSAL)
    guess, model = await critic.anchor(rig.picture(0))
    assert (guess.confidence, model) == (0.9, "stand-in")
    assert [(await critic.anchor(rig.picture(number)))[0] for number in (1, 2)] == [None, None]


async def test_a_plain_question_gets_the_first_reply_as_it_came(rig):
    rig.script(Fault.PROSE)
    assert (await (await rig.critic()).ask(rig.picture(), "Well?")).startswith("A lively picture")
    assert "response_format" not in rig.asked[0].body


@pytest.mark.parametrize(
    ("model", "size", "sent"), [("llava:13b", (80, 40), (80, 80)), ("other", (800, 1), (800, 32))]
)
async def test_a_picture_is_padded_where_it_would_be_cropped_or_refused(rig, model, size, sent):
    await (await rig.critic(model=model)).critique(rig.picture(size=size), rig.instruction)
    assert Image.open(io.BytesIO(base64.b64decode(rig.asked[0].picture))).size == sent


async def test_extra_parameters_are_merged_into_the_request(rig):
    extra = {"generationConfig": {"thinkingConfig": {"thinkingLevel": "low"}}}
    await rig.critique(await rig.critic("gemini", extra_body=extra, structured=False))
    assert rig.asked[0].body["generationConfig"].keys() == {"maxOutputTokens", "thinkingConfig"}


async def test_a_thousand_uploads_complete_with_30_percent_of_replies_faulty(rig):
    rig.server.choose_fault = at_random(0.3)

    async def backfill(provider, numbers):
        critic = await rig.critic(provider, concurrency=16)
        persist = rig.retrier(critic).run
        return await asyncio.gather(
            *(persist(lambda n=n: rig.critique(critic, n)) for n in numbers)
        )

    providers = ["openai", "gemini", "qwen", "anthropic"]
    shares = await asyncio.gather(*(backfill(name, range(250)) for name in providers))
    scores = [[critique.sub_scores for critique in share] for share in shares]
    assert scores[0] == scores[1] == scores[2] == scores[3]
    assert 0.25 < 1 - rig.server.counts["ok"] / rig.server.counts.total() < 0.35


def test_a_hosted_critic_imports_no_model_library():
    script = "import sys, artjury.lvlm.critic; sys.exit(len({'torch', 'numpy'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


@pytest.mark.parametrize("fault", [Fault.DROPPED, Fault.SERVER_ERROR, Fault.HTML])
async def test_a_failed_call_frees_its_picture_without_the_collector(rig, fault):
    critic, jpeg = await rig.critic(), rig.picture()
    rig.script(fault)
    gc.disable()
    try:
        before = sys.getrefcount(jpeg)
        with suppress(TryFailed):
            await critic.critique(jpeg, rig.instruction)
        await rig.critique(critic, 1)
        assert sys.getrefcount(jpeg) == before
    finally:
        gc.enable()
