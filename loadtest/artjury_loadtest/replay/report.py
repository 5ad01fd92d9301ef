"""The findings, for the terminal and as a page with plots."""

from collections.abc import Sequence
from dataclasses import astuple
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from artjury.display.report import Report
from artjury.display.table import print_table
from artjury_loadtest.replay.findings import Findings
from artjury_loadtest.replay.run import Run
from artjury_loadtest.replay.stages import HEADROOM, Load, occupancy

Rows = list[tuple[object, ...]]


def show_in_terminal(findings: Findings) -> None:
    for header, rows in _tables(findings):
        print_table(header, rows)
    print(*_verdict(findings), sep="\n")


def write_page(path: Path, findings: Findings, run: Run, stages: list[Load]) -> None:
    page = Report("Load test")
    for sentence in _verdict(findings):
        page.text(sentence)
    for header, rows in _tables(findings):
        page.table(header, rows)

    figure, axes = _plot("uploads")
    for label, times in (("planned", run.planned), ("finished", run.finished)):
        axes.step(sorted(times.values()), range(1, len(times) + 1), where="post", label=label)
    axes.legend()
    page.figure(figure, "Where the lines part, a backlog grows.")

    figure, axes = _plot("latency, s")
    planned = [run.planned[id] for id in run.finished]
    axes.plot(planned, [at - run.planned[id] for id, at in run.finished.items()], ".", ms=3)
    axes.set_ylim(bottom=0)
    page.figure(figure, "Each upload's latency, counted from the time planned for sending it.")

    figure, axes = _plot("messages")
    for load in stages:
        steps = occupancy(load.stays)
        times_in = [time - run.first_sent for time, _ in steps]
        axes.step(times_in, [count for _, count in steps], where="post", label=load.stage, lw=1)
    axes.legend(ncols=3)
    page.figure(figure, "Messages that wait for each stage or are being worked on.")

    if run.memory:
        figure, axes = _plot("MB")
        for worker, samples in run.memory.items():
            axes.plot(*zip(*samples, strict=True), label=worker)
        axes.set_ylim(0, 1.1 * max(each.peak for each in findings.memory))
        axes.legend()
        page.figure(figure, "Resident memory of each worker.")
    page.write(path)


def _plot(unit: str) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(8.5, 3))
    return figure, figure.add_subplot(xlabel="seconds", ylabel=unit)


def _tables(found: Findings) -> list[tuple[Sequence[str], Rows]]:
    counts = found.sent, found.complete, found.partial, found.failed, found.lost, found.doubles
    needed = f"Replicas for {found.target:.3g}/s"
    tables: list[tuple[Sequence[str], Rows]] = [
        (["Sent", "Complete", "Partial", "Failed", "Lost", "Doubles"], [counts]),
        (
            ["Finished/s", "p50, s", "p95, s", "p99, s"],
            [(found.throughput, found.p50, found.p95, found.p99)],
        ),
        (
            ["Stage", "Replicas", "At once", "p50, s", "p95, s", "Stuck", "Capacity/s", needed],
            [astuple(stage) for stage in found.stages],
        ),
        (
            ["Worker", "Early, MB", "Late, MB", "Peak, MB"],
            [(each.worker, *map(round, astuple(each)[1:])) for each in found.memory],
        ),
        (["Commonest errors", "Count"], list(found.causes.items())),
    ]
    return [(header, rows) for header, rows in tables if rows]


def _verdict(found: Findings) -> list[str]:
    sentences = [
        f"The bottleneck is {found.bottleneck}: the fleet can finish about {found.capacity:.3g} "
        f"uploads a second."
    ]
    if found.sharing:
        sentences.append(
            f"That is below the stage's own, as {', '.join(found.sharing)} share a host."
        )
    sentences.append(f"Replicas are counted for {HEADROOM:.0%} use, each on its own cores.")
    sentences.append("Where a stage had no queue, its capacity is a floor: --shape burst tests it.")
    if found.cached:
        sentences.append(f"{found.cached} critiques came from the cache; --unique prevents that.")
    if found.sender_lateness > 1:
        sentences.append(f"Kafka took an upload {found.sender_lateness:.1f} s after its time.")
    return sentences + ([f"Missed: {miss}" for miss in found.misses] or ["Passed."])
