"""Structured logs on standard error. Each line carries its stage and upload id."""

import logging
import sys
from typing import Any

import structlog
from structlog.typing import EventDict


def configure_logs(form: str = "auto", level: int = logging.INFO) -> None:
    as_text = form == "text" or (form == "auto" and sys.stderr.isatty())
    # Tracebacks are plain: the rich kind prints local variables, and so keys.
    text = structlog.dev.ConsoleRenderer(
        colors=sys.stderr.isatty(),
        repr_native_str=True,
        exception_formatter=structlog.dev.plain_traceback,
    )
    json = [structlog.processors.format_exc_info, structlog.processors.JSONRenderer()]
    renderers: list[Any] = [text] if as_text else json
    structlog.configure(
        processors=[
            structlog.contextvars.merge_contextvars,
            _without_blanks,
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper("iso"),
            *renderers,
        ],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=lambda *_: structlog.WriteLogger(sys.stderr),
        cache_logger_on_first_use=True,
    )
    logging.getLogger("aiokafka").handlers = [_Sparingly(logging.ERROR)]
    logging.getLogger("aiokafka").propagate = False


class _Sparingly(logging.Handler):
    """aiokafka logs each failed connection, ten times a second. Each kind passes now and then."""

    def __init__(self, level: int) -> None:
        super().__init__(level)
        self._quiet_until: dict[tuple[str, int], float] = {}

    def emit(self, record: logging.LogRecord) -> None:
        kind = record.pathname, record.lineno
        if record.created >= self._quiet_until.get(kind, 0):
            self._quiet_until[kind] = record.created + 30
            structlog.get_logger().warning("Kafka client", cause=record.getMessage(), upload=None)


def _without_blanks(logger: object, method: str, event: EventDict) -> EventDict:
    return {name: value for name, value in event.items() if value is not None}
