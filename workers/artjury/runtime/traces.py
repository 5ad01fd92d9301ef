"""One OpenTelemetry trace for each upload. With no collector named, nothing of it is imported,
and a producer's trace context is only passed on."""

import asyncio
import os
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, Self

import structlog

from artjury.runtime.lanes import LANE
from artjury.runtime.transport import Trace
from artjury_contracts.failures import describe
from artjury_contracts.messages import Message
from artjury_contracts.topics import Topic

if TYPE_CHECKING:
    from artjury.runtime.otlp import Exporter

TRACE: ContextVar[Trace | None] = ContextVar("trace", default=None)
"""What is published from here continues this trace."""

_HEADERS = ("traceparent", "tracestate")
_LONGEST_HEADER = 512
_exporter: ContextVar["Exporter | None"] = ContextVar("exporter", default=None)


def trace_in(headers: Mapping[str, str]) -> Trace | None:
    found = {name: headers.get(name, "") for name in _HEADERS}
    fit = {n: text for n, text in found.items() if text.isascii() and len(text) <= _LONGEST_HEADER}
    return {name: text for name, text in fit.items() if text} or None


@asynccontextmanager
async def exporting_traces() -> AsyncIterator[None]:
    """For the tasks that are created inside. Leaving sends the spans that are left."""
    if not _collector_is_named():
        yield
        return
    from artjury.runtime.otlp import Exporter

    _exporter.set(exporter := Exporter())
    try:
        yield
    finally:
        await asyncio.to_thread(exporter.close)


def _collector_is_named() -> bool:
    def otlp(name: str) -> str | None:
        prefix = "OTEL_EXPORTER_OTLP"
        return os.getenv(f"{prefix}_TRACES_{name}") or os.getenv(f"{prefix}_{name}")

    disabled = os.getenv("OTEL_SDK_DISABLED", "").lower() == "true"
    wanted = "otlp" in (os.getenv("OTEL_TRACES_EXPORTER") or "otlp")
    if disabled or not wanted or not otlp("ENDPOINT"):
        return False
    if (protocol := otlp("PROTOCOL")) not in (None, "http/protobuf"):
        structlog.get_logger().error("traces are off: only http/protobuf is sent", asked=protocol)
        return False
    return True


class Span:
    """One stage's work on one message. Only an upload begins a trace."""

    def __init__(self, stage: str, topic: Topic, parent: Trace | None) -> None:
        self._span = None
        if (exporter := _exporter.get()) and (parent or topic is Topic.UPLOADS):
            self._span, parent = exporter.start(stage, parent)
        TRACE.set(parent)

    def describe(self, message: Message) -> None:
        if self._span:
            facts = {"id": message.id, "sending": message.sending, "lane": LANE.get()}
            self._span.set_attributes({f"artjury.{name}": fact for name, fact in facts.items()})

    def fail(self, error: Exception) -> None:
        """With the cause alone, as a traceback may hold a signed address."""
        if self._span:
            from opentelemetry.trace import StatusCode

            self._span.set_status(StatusCode.ERROR, describe(error))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._span:
            self._span.end()
