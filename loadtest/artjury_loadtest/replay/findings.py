"""The figures of a run, and whether it passed."""

from dataclasses import dataclass
from statistics import median

import numpy as np

from artjury.lvlm.hosted.providers import PROVIDERS
from artjury_loadtest.replay.run import Run
from artjury_loadtest.replay.stages import Load, Stay, sharing


@dataclass(frozen=True)
class Objectives:
    target: float | None = None
    p95: float | None = None
    incomplete: float = 0


@dataclass(frozen=True)
class StageFigures:
    stage: str
    replicas: int
    lanes: int
    p50: float | None
    p95: float | None
    stuck: int
    capacity: float
    replicas_needed: int | None


@dataclass(frozen=True)
class Memory:
    worker: str
    early: float
    """The median megabytes of the second quarter of the run, once warmed up."""
    late: float
    peak: float


@dataclass(frozen=True)
class Findings:
    sent: int
    complete: int
    partial: int
    failed: int
    lost: int
    doubles: int
    cached: int
    throughput: float
    p50: float | None
    p95: float | None
    p99: float | None
    sender_lateness: float
    bottleneck: str
    capacity: float
    sharing: list[str]
    """The stages that share processors, if that holds the capacity below the bottleneck's."""
    target: float
    stages: list[StageFigures]
    memory: list[Memory]
    causes: dict[str, int]
    misses: list[str]


def loads(run: Run, traces: dict[str, tuple[list[Stay], int]], concurrency: int) -> list[Load]:
    hosted = any(provider in PROVIDERS for provider in run.providers)
    return [
        Load(
            stage,
            _usual([sample[stage] for sample in run.replicas]),
            concurrency if stage == "critique" and hosted else 1,
            *traced,
        )
        for stage, traced in traces.items()
    ]


def _usual(samples: list[list[str]]) -> list[str]:
    return sorted(samples, key=len)[(len(samples) - 1) // 2] if samples else []


def conclude(run: Run, stages: list[Load], objectives: Objectives) -> Findings:
    sent, finished = len(run.planned), len(run.finished)
    latencies = [at - run.planned[id] for id, at in run.finished.items()]
    # A stage that nothing reached cannot be to blame.
    reached = [load for load in stages if load.stays or load.stuck] or stages
    bottleneck = min(reached, key=lambda load: (-load.stuck, load.capacity))
    computing = {"intake", "style", "score", *(["critique"] if run.providers["local"] else [])}
    together, joint = sharing([load for load in stages if load.stage in computing])
    target = objectives.target or (sent - 1) / max(*run.planned.values(), 1) or 1
    p95 = _percentile(latencies, 95)
    return Findings(
        sent=sent,
        complete=run.statuses["complete"],
        partial=run.statuses["partial"],
        failed=run.statuses["failed"],
        lost=sent - finished,
        doubles=run.doubles,
        cached=run.cached,
        throughput=finished / max(run.finished.values(), default=1),
        p50=_percentile(latencies, 50),
        p95=p95,
        p99=_percentile(latencies, 99),
        sender_lateness=run.lateness,
        bottleneck=bottleneck.stage,
        capacity=min(bottleneck.capacity, joint),
        sharing=together if joint < bottleneck.capacity else [],
        target=target,
        stages=[_figures(load, target) for load in stages],
        memory=[_memory(worker, samples) for worker, samples in run.memory.items()],
        causes=dict(run.causes.most_common(5)),
        misses=_misses(run, p95, objectives),
    )


def _misses(run: Run, p95: float | None, objectives: Objectives) -> list[str]:
    misses, sent = [], len(run.planned)
    if lost := sent - len(run.finished):
        misses.append(f"{lost} of {sent} uploads got no result.")
    incomplete = len(run.finished) - run.statuses["complete"]
    if incomplete > objectives.incomplete * sent:
        misses.append(f"{incomplete} of {sent} evaluations are partial or failed.")
    if p95 and objectives.p95 and p95 > objectives.p95:
        misses.append(f"The p95 is {p95:.2f} s, and the objective is {objectives.p95:g} s.")
    return misses


def _figures(load: Load, target: float) -> StageFigures:
    seconds = [left - arrived for arrived, left in load.stays]
    return StageFigures(
        stage=load.stage,
        replicas=load.replicas,
        lanes=load.parallel,
        p50=_percentile(seconds, 50),
        p95=_percentile(seconds, 95),
        stuck=load.stuck,
        capacity=load.capacity,
        replicas_needed=load.replicas_for(target),
    )


def _memory(worker: str, samples: list[tuple[float, float]]) -> Memory:
    sizes = [megabytes for _, megabytes in samples]
    quarter = max(len(sizes) // 4, 1)
    early = sizes[quarter : 2 * quarter] or sizes
    return Memory(worker, median(early), median(sizes[-quarter:]), max(sizes))


def _percentile(values: list[float], rank: int) -> float | None:
    return float(np.percentile(values, rank)) if values else None
