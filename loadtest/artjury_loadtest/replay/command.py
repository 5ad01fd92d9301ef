"""`artjury-loadtest replay`."""

import json as jsonlib
import sys
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter
from cyclopts.validators import Number

from artjury.cli.options import Flag
from artjury.runtime.kafka.cluster import connection
from artjury.runtime.logs import configure_logs
from artjury.service.service import open_service
from artjury.settings.load import Settings, load_settings
from artjury.stages.pipeline import STAGES
from artjury_contracts.failures import Misconfigured, ServiceDown
from artjury_loadtest.replay.findings import Objectives, conclude, loads
from artjury_loadtest.replay.prepare_uploads import prepare_uploads
from artjury_loadtest.replay.recording import ENDING, TimedUpload
from artjury_loadtest.replay.run import Run, perform
from artjury_loadtest.replay.schedule import Shape, plan
from artjury_loadtest.replay.stages import trace
from artjury_loadtest.replay.tap import find_replicas

Positive = Parameter(validator=Number(gt=0, lt=1e9))


async def replay(
    source: str,
    /,
    *more: str,
    rate: Annotated[float | None, Positive] = None,
    shape: Shape = "constant",
    seconds: Annotated[float | None, Positive] = None,
    speed: Annotated[float, Positive] = 1,
    unique: Flag = False,
    target: Annotated[float | None, Positive] = None,
    p95: Annotated[float | None, Positive] = None,
    incomplete: Annotated[float, Parameter(validator=Number(gte=0, lte=1))] = 0,
    patience: Annotated[float, Positive] = 60,
    watch: Annotated[list[str] | None, Parameter(negative="")] = None,
    report: Path | None = None,
    json: Flag = False,
) -> int:
    """Send uploads to a fleet on a schedule. Exit status 1 on a loss or a missed objective.

    Parameters
    ----------
    source
        A recording (`.jsonl`), or a file, a folder, a URL or a catalogue.
    more
        More sources.
    rate
        Uploads a second. Unset, a recording's own timing, or else 1.
    shape
        A ramp rises from 0 to the rate. A burst sends 10 seconds' worth at once.
    seconds
        Send for so long, going round the pictures. Unset, each is sent once.
    speed
        Play so many times faster.
    unique
        Mark each picture, so that no answer comes from the cache. A paid LVLM bills each one.
    target
        Count the replicas for this rate. Unset, the rate that was sent.
    p95
        The objective for the 95th percentile of latency, in seconds.
    incomplete
        The share of evaluations that may be partial or failed.
    patience
        An upload is lost once all are sent and no result has come for so many seconds.
    watch
        The `host:port` of a worker whose memory to follow; may be repeated.
    report
        Also write an HTML report with plots.
    json
        Print the figures as JSON.
    """
    from artjury_loadtest.replay.report import show_in_terminal, write_page  # matplotlib is slow.

    settings = load_settings()
    connection(settings.kafka)
    configure_logs(settings.log_format)
    if report and (report.is_dir() or not report.parent.is_dir()):
        raise Misconfigured(f"{report} must name a file in a folder that exists.")
    schedule = plan([source, *more], rate, shape, seconds, speed)
    recorded = source.lower().endswith(ENDING)
    run = await _run(schedule, settings, patience, watch or [], unique=unique, recorded=recorded)
    traces = await trace(settings.kafka, run.planned, run.first_sent)
    stages = loads(run, traces, settings.lvlm.concurrency)
    findings = conclude(run, stages, Objectives(target, p95, incomplete))
    if json:
        print(jsonlib.dumps(asdict(findings)))
    else:
        show_in_terminal(findings)
    if report:
        write_page(report, findings, run, stages)
    return int(bool(findings.misses))


async def _run(
    schedule: list[TimedUpload],
    settings: Settings,
    patience: float,
    watch: Sequence[str],
    **how: bool,
) -> Run:
    async with open_service(settings) as service:
        replicas = await find_replicas(settings.kafka, STAGES)
        if idle := [stage for stage, hosts in replicas.items() if not hosts]:
            _say(f"No worker runs {', '.join(idle)} under the prefix {settings.kafka.prefix} yet.")
        _say(f"Preparing {len(schedule)} uploads.")
        schedule = await prepare_uploads(schedule, service, **how)
        _say(f"Sending them over {schedule[-1].at:.0f} s, to {schedule[0].upload.collection}.")
        run = await perform(schedule, service.transport, settings, patience, watch)
    if run.first_sent == float("inf"):
        raise ServiceDown(f"Kafka at {settings.kafka.bootstrap} took none of the uploads.")
    for address in set(watch) - run.memory.keys():
        _say(f"There were no metrics at {address}.")
    return run


def _say(notice: str) -> None:
    print(notice, file=sys.stderr, flush=True)
