"""One call to a hosted model: paced, paid for, and sorted into a reply or a failure."""

import asyncio
import time
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import aiohttp
import structlog
from pydantic import ValidationError

from artjury.lvlm.hosted.address import key_for, with_defaults
from artjury.lvlm.hosted.error_responses import (
    flex_failure,
    late_error,
    read_error_response,
    usual_failure,
)
from artjury.lvlm.hosted.padding import padded
from artjury.lvlm.hosted.providers import PROVIDERS
from artjury.lvlm.hosted.spending import Spending
from artjury.lvlm.hosted.throttle import Throttle
from artjury.lvlm.hosted.wire import (
    FLEX_DISCOUNT,
    MOST_PICTURE_TOKENS,
    Json,
    Lost,
    ModelInput,
    Refused,
    Rejected,
    Reply,
)
from artjury.pictures.blank import blank_rendition
from artjury.runtime.lanes import LANE
from artjury.runtime.metrics import LVLM_CALLS, LVLM_SPEND, LVLM_TOKENS
from artjury.runtime.waits import waiting
from artjury.settings.lvlm import Endpoint
from artjury_contracts.evaluation import Call
from artjury_contracts.failures import Misconfigured, ServiceDown, Throttled, TryFailed
from artjury_contracts.upload import Lane

MAX_REPLY_BYTES = 2**20
_FLEX_TIMEOUT = 900
_PROBE = "This is a connection test. Reply in JSON, as briefly as you can."


class _Failed(NamedTuple):
    question: ModelInput
    wait_until: float


class Client:
    def __init__(
        self, endpoint: Endpoint, session: aiohttp.ClientSession, spending: Spending
    ) -> None:
        self._provider = PROVIDERS[endpoint.provider]
        self.endpoint, self._key = with_defaults(endpoint), key_for(endpoint)
        self.model = str(self.endpoint.model)
        self._session, self._spending = session, spending
        self._throttle = Throttle(endpoint.concurrency, endpoint.requests_per_minute)
        self._picture_tokens = MOST_PICTURE_TOKENS
        self._flex = endpoint.flex and self._provider.has_flex
        self._failed: dict[Lane, _Failed] = {}

    async def call(self, question: ModelInput, tally: Callable[[Call], None]) -> Reply:
        """`tally` is told what the call took, also if it fails."""
        question = question._replace(
            jpeg=await asyncio.to_thread(padded, question.jpeg, "llava" in self.model.casefold()),
            schema=question.schema if self.endpoint.structured else None,
            flex=self._flex and LANE.get() == "backfill",
        )
        async with (
            self._throttle.turn(),
            self._spending.reserve(self._most(question), self._timeout(question) + 15) as bill,
        ):
            reply, started, outcome = Reply(), time.monotonic(), "failed"
            try:
                with waiting(f"{self.model} has not answered yet"):
                    reply = await self._post(question)
                outcome = "refused" if reply.refusal else "answered"
                self._failed.pop(LANE.get(), None)
                bill.cost = self._cost(question, reply)
                return reply
            except BaseException as error:
                until = time.monotonic() + getattr(error, "wait", 0)
                self._failed[LANE.get()] = _Failed(question, until)
                outcome = "throttled" if isinstance(error, Throttled) else outcome
                # Billing lost probes at their worst would use up the cap in a long outage.
                if isinstance(error, Lost | asyncio.CancelledError) and question.prompt != _PROBE:
                    bill.cost = self._most(question)
                raise
            finally:
                tally(self._count(outcome, reply, bill.cost, time.monotonic() - started))

    async def probe(self) -> None:
        """If the lane's latest call failed, make one like it that has nothing of the item's."""
        question = ModelInput(blank_rendition(), _PROBE, None, self.endpoint.max_tokens)
        await self._spending.check(self._most(question))
        if failed := self._failed.get(LANE.get()):
            await asyncio.sleep(failed.wait_until - time.monotonic())
            try:
                await self.call(question._replace(schema=failed.question.schema), lambda _: None)
            except Rejected as rejected:
                raise Misconfigured(f"{rejected} It rejects a blank picture too.") from None

    async def _post(self, question: ModelInput) -> Reply:
        status, headers, body = await self._exchange(question)
        name = self.endpoint.provider
        # A shorter key is a placeholder, such as `ollama`, and may well be a word.
        body = body.replace(self._key.encode(), b"[key]") if len(self._key) >= 8 else body
        error = late_error(body) if status == 200 else body
        if error is not None:
            response = read_error_response(name, status, headers, error)
            if question.flex and status in (400, 422) and response.says("tier", "flex"):
                structlog.get_logger().warning("no flex tier: at full price", cause=response.cause)
                self._flex = False
                return await self._post(question._replace(flex=False))
            try:
                shed = flex_failure(response) if question.flex else None
                raise shed or self._provider.failure(response) or usual_failure(response)
            except Refused as refusal:
                return Reply(refusal=str(refusal))
        try:
            return self._provider.reply(body)
        except ValidationError:
            # A page of HTML comes from something on the way, which bills nothing.
            raise (TryFailed if body.lstrip().startswith(b"<") else Lost)(
                f"{self.endpoint.base_url} answered 200, but not as {name} does. Is a proxy in "
                "the way, or the base URL wrong?"
            ) from None

    async def _exchange(self, question: ModelInput) -> tuple[int, Mapping[str, str], bytes]:
        """aiohttp's own errors hold the request's headers, so none of them gets past here."""
        request, url = self._provider.request(self.endpoint, question), self.endpoint.base_url
        try:
            async with self._session.post(
                f"{url}{request.path}",
                json=_merged(request.body, self.endpoint.extra_body),
                headers=self._provider.headers(self._key),
                timeout=aiohttp.ClientTimeout(self._timeout(question), sock_connect=10),
                allow_redirects=False,
            ) as response:
                body = bytearray()
                async for chunk in response.content.iter_any():
                    body += chunk
                    if len(body) > MAX_REPLY_BYTES:
                        raise Lost(f"{url} sent more than {MAX_REPLY_BYTES} bytes.")
                return response.status, response.headers, bytes(body)
        except aiohttp.ClientConnectorError as error:
            raise ServiceDown(f"{url} cannot be reached: {error.os_error}") from None
        except (aiohttp.ConnectionTimeoutError, aiohttp.ClientHttpProxyError) as error:
            raise ServiceDown(f"{url} cannot be reached: {type(error).__name__}") from None
        except TimeoutError:
            raise Lost(f"{url} gave no reply in {self._timeout(question):g} s.") from None
        except aiohttp.ClientError as error:
            # aiohttp keeps the error in a cycle, and its traceback would keep the picture.
            error.__traceback__ = None
            raise Lost(f"{url} broke off its reply: {type(error).__name__}") from None

    def _most(self, question: ModelInput) -> float:
        """The most that the call can cost. A token is at least one byte."""
        sent = question.text_bytes + self._picture_tokens
        return self.endpoint.price(sent, question.max_tokens) or 0

    def _timeout(self, question: ModelInput) -> float:
        return max(self.endpoint.timeout, _FLEX_TIMEOUT if question.flex else 0)

    def _cost(self, question: ModelInput, reply: Reply) -> float:
        self._picture_tokens = max(self._picture_tokens, reply.input_tokens)
        if reply.text and not reply.input_tokens:
            return self._most(question)
        price = self.endpoint.price(reply.input_tokens, reply.output_tokens) or 0
        return price * (FLEX_DISCOUNT if reply.flex else 1)

    def _count(self, outcome: str, reply: Reply, cost: float, seconds: float) -> Call:
        name = self.endpoint.provider
        LVLM_CALLS.labels(name, outcome).inc()
        LVLM_TOKENS.labels(name, "input").inc(reply.input_tokens)
        LVLM_TOKENS.labels(name, "output").inc(reply.output_tokens)
        LVLM_SPEND.labels(name).inc(cost)
        return Call(
            input_tokens=reply.input_tokens,
            output_tokens=reply.output_tokens,
            seconds=seconds,
            cost=None if self.endpoint.input_price is None else cost,
        )


def _merged(body: Json, extra: Mapping[str, Any]) -> Json:
    return body | {
        name: _merged(body[name], value)
        if isinstance(value, dict) and isinstance(body.get(name), dict)
        else value
        for name, value in extra.items()
    }
