"""The catalogue of metrics. Nothing else defines one."""

import time

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from artjury.runtime.waits import current_pauses
from artjury_contracts.evaluation import Evaluation
from artjury_contracts.upload import EARLIEST, Lane, sent_at

REGISTRY = CollectorRegistry()
ProcessCollector(registry=REGISTRY)

_SECONDS = (0.001, 0.005, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300, 1800, 7200)


def _counter(name: str, meaning: str, *labels: str) -> Counter:
    return Counter(f"artjury_{name}", meaning, labels, registry=REGISTRY)


def _gauge(name: str, meaning: str, *labels: str) -> Gauge:
    return Gauge(f"artjury_{name}", meaning, labels, registry=REGISTRY)


def _histogram(name: str, meaning: str, buckets: tuple[float, ...], *labels: str) -> Histogram:
    return Histogram(f"artjury_{name}", meaning, labels, buckets=buckets, registry=REGISTRY)


_PLACE = ("stage", "lane")

MESSAGES = _counter("messages", "Messages finished: `ok` or `failed`.", *_PLACE, "outcome")
DURATION = _histogram("stage_seconds", "Time of one successful try.", _SECONDS, *_PLACE)
BUSY = _counter("busy_seconds", "Time with at least one message in flight.", *_PLACE)
IN_FLIGHT = _gauge("in_flight", "Messages being worked on, or waiting for a host.", *_PLACE)
SLOTS = _gauge("slots", "Most messages that this process works on at once in a lane.", "stage")
LAG = _gauge("lag", "Unfinished messages in this process's partitions.", *_PLACE)
OLDEST = _gauge("oldest_message_seconds", "Age of the oldest unfinished message.", *_PLACE)
RETRIES = _counter("retries", "Tries that failed and will be made again.", "stage")
DEAD_LETTERS = _counter("dead_letters", "Messages given up on.", "stage")
PAUSED = _gauge("paused", "1 while the lane waits for a service.", *_PLACE)
REBALANCES = _counter("rebalances", "Partition assignments received.", *_PLACE)
BATCH_SIZE = _histogram("batch_size", "Items in a batch.", (1, 2, 4, 8, 16, 32, 64, 256), "stage")

EVALUATIONS = _counter("evaluations", "Evaluations finished.", "status")
END_TO_END = _histogram("end_to_end_seconds", "From upload to evaluation.", _SECONDS, "lane")
STYLES = _counter("styles", "Finished evaluations with a style: `true` or `false`.", "uncertain")
AEKI_OVERALL = _histogram("aeki_overall", "AEKI overall scores.", tuple(range(10, 101, 10)))
AANSPS_TOTAL = _histogram("aansps_total", "AANSPS totals.", tuple(range(1, 11)))

LVLM_CALLS = _counter(
    "lvlm_calls", "Calls: `answered`, `refused`, `throttled` or `failed`.", "provider", "outcome"
)
LVLM_FIRST_REPLIES = _counter(
    "lvlm_first_replies", "First replies, by validity: `true` or `false`.", "provider", "valid"
)
LVLM_CACHE = _counter("lvlm_cache", "Answer look-ups: `hit` or `miss`.", "result")
LVLM_TOKENS = _counter("lvlm_tokens", "Tokens: `input` or `output`.", "provider", "direction")
LVLM_SPEND = _counter("lvlm_spend", "Money spent, at the configured prices.", "provider")


class StageMeter:
    """The series of one stage and lane, at 0 from the start. As a context, it spans one message."""

    def __init__(self, stage: str, lane: Lane, slots: int) -> None:
        self.ok = MESSAGES.labels(stage, lane, "ok")
        self.duration = DURATION.labels(stage, lane)
        self._failed = MESSAGES.labels(stage, lane, "failed")
        self._dead_letters = DEAD_LETTERS.labels(stage)
        self._busy = BUSY.labels(stage, lane)
        self._in_flight = 0
        self._busy_since = 0.0
        SLOTS.labels(stage).set(slots)
        RETRIES.labels(stage)
        IN_FLIGHT.labels(stage, lane).set_function(lambda: self._in_flight)
        PAUSED.labels(stage, lane).set_function(
            lambda: any(pause[:2] == (stage, lane) for pause in current_pauses())
        )
        for series in (LAG, OLDEST, REBALANCES):
            series.labels(stage, lane)

    def __enter__(self) -> None:
        if not self._in_flight:
            self._busy_since = time.monotonic()
        self._in_flight += 1

    def __exit__(self, *_: object) -> None:
        self._in_flight -= 1
        now = time.monotonic()
        if not self._in_flight or now - self._busy_since > 0.1:
            self._busy.inc(now - self._busy_since)
            self._busy_since = now

    def failed(self) -> None:
        self._failed.inc()
        self._dead_letters.inc()


def observe(evaluation: Evaluation, lane: Lane) -> None:
    EVALUATIONS.labels(evaluation.status).inc()
    if evaluation.sending != EARLIEST:
        END_TO_END.labels(lane).observe(time.time() - sent_at(evaluation.sending))
    if evaluation.style:
        STYLES.labels(str(evaluation.style.uncertain).lower()).inc()
    if evaluation.aeki:
        AEKI_OVERALL.observe(evaluation.aeki.overall)
    if evaluation.aansps:
        AANSPS_TOTAL.observe(evaluation.aansps.total)
