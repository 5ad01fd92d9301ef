"""Schedules, recordings and the arithmetic of the report."""

import random
import stat

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from artjury.pictures.rendition import render
from artjury_contracts.failures import BadItem, Misconfigured
from artjury_contracts.upload import Upload
from artjury_loadtest.replay.findings import Objectives, conclude
from artjury_loadtest.replay.prepare_uploads import stamped
from artjury_loadtest.replay.recording import TimedUpload, read_recording, write_recording
from artjury_loadtest.replay.run import Run
from artjury_loadtest.replay.schedule import plan, send_times
from artjury_loadtest.replay.stages import Load, Stay

SCHEDULE = [
    TimedUpload(
        at=at, upload=Upload(id=str(at), image="s3://b/k", metadata={"title": "Été\u2028à Rouen"})
    )
    for at in (0, 1, 7.5)
]


@pytest.fixture
def recording(tmp_path):
    write_recording(path := tmp_path / "day.jsonl", SCHEDULE)
    return path


def times(source, rate=None, shape="constant", seconds=None, speed=1):
    return [timed.at for timed in plan([str(source)], rate, shape, seconds, speed)]


def test_a_recording_is_private_and_reads_back_however_an_editor_saved_it(recording):
    assert stat.S_IMODE(recording.stat().st_mode) == 0o600
    lines = recording.read_bytes().splitlines()
    recording.write_bytes(b"\xef\xbb\xbf" + b"\r\n\r\n".join(reversed(lines)))
    assert read_recording(recording) == SCHEDULE


def test_a_damaged_recording_names_the_line(recording):
    recording.write_bytes(recording.read_bytes()[:-9])
    with pytest.raises(BadItem, match="line 3"):
        read_recording(recording)


def test_a_recording_keeps_its_timing_at_any_speed_unless_given_a_rate(recording):
    assert times(recording, speed=2) == [0, 0.5, 3.75]
    assert times(recording, seconds=5) == [0, 1]
    assert times(recording, rate=2, seconds=2.5) == [0, 0.5, 1, 1.5, 2]


def test_a_ramp_ends_at_the_rate_and_a_burst_keeps_it_on_average(recording):
    ramp = times(recording, rate=10, shape="ramp", seconds=60)
    assert ramp[-1] == pytest.approx(60, abs=0.11) and ramp[1] > 3
    assert ramp[-1] - ramp[-2] == pytest.approx(0.1, rel=0.01)
    assert times(recording, rate=0.3, shape="burst", seconds=20) == [0, 0, 0, 10, 10, 10]


def test_an_endless_run_is_refused_at_once(recording):
    with pytest.raises(Misconfigured, match="at most"):
        times(recording, rate=1e6, seconds=1e6)


@given(st.integers(1, 200), st.floats(0.01, 1000), st.sampled_from(["constant", "ramp", "burst"]))
def test_send_times_start_at_zero_and_never_go_back(count, rate, shape):
    planned = send_times(count, rate, shape)
    assert len(planned) == count and planned[0] == 0 and planned == sorted(planned)


@pytest.mark.parametrize("size", [(3000, 2000), (2000, 3), (8, 8)])
def test_unique_copies_have_different_renditions_and_the_same_size(tmp_path, size):
    Image.new("RGB", size, "teal").save(original := tmp_path / "original.png")
    images = []
    for _ in range(3):
        stamped(original, copy := tmp_path / "copy")
        images.append(render(copy).image)
    assert len({image.sha256 for image in images}) == 3
    assert {(image.width, image.height) for image in images} == {size}


def queue(rate, parallel, seconds_each):
    """Random arrivals at a stage with so many at once."""
    dice, free, now, stays = random.Random(0), [0.0] * parallel, 0.0, []
    for _ in range(300):
        now += dice.expovariate(rate)
        free.sort()
        free[0] = max(free[0], now) + seconds_each
        stays.append(Stay(now, free[0]))
    return stays


@pytest.mark.parametrize("rate", [1, 25, 1000])
def test_a_stages_capacity_is_found_whether_it_is_idle_or_swamped(rate):
    load = Load("critique", hosts=["a", "b"], parallel=8, stays=queue(rate, 16, 0.5), stuck=0)
    assert load.capacity == pytest.approx(32)
    assert load.replicas_for(100) == 8


@pytest.mark.parametrize(("host", "capacity"), [("a", 1 / 0.15), ("b", 1 / 0.1)])
def test_stages_on_one_host_take_turns(host, capacity):
    style = Load("style", ["a"], 1, [Stay(at, at + 0.1) for at in range(9)], 0)
    score = Load("score", [host], 1, [Stay(at + 0.1, at + 0.15) for at in range(9)], 0)
    found = conclude(Run({"a": 0}), [style, score], Objectives())
    assert (found.bottleneck, found.capacity) == ("style", pytest.approx(capacity))


def test_latency_counts_from_the_plan_and_each_miss_is_named():
    run = Run({"a": 0, "b": 1, "c": 2}, finished={"a": 10, "b": 11})
    run.statuses.update(["complete", "partial"])
    stages = [
        Load("style", ["a"], 1, queue(1, 1, 0.5), 0),
        Load("score", ["b"], 1, queue(1, 1, 0.1), 1),
    ]
    found = conclude(run, stages, Objectives(p95=5))
    assert (found.p50, found.lost, found.bottleneck) == (10, 1, "score")
    assert [miss.split()[-1] for miss in found.misses] == ["result.", "failed.", "s."]
    assert len(conclude(run, stages, Objectives(p95=20, incomplete=0.5)).misses) == 1
