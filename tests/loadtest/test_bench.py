import pytest
from PIL import Image

from artjury_contracts.failures import Misconfigured
from artjury_loadtest.bench import race as racing
from artjury_loadtest.bench.command import bench, cells
from artjury_loadtest.bench.pictures import CAMERA, photographs
from artjury_loadtest.bench.race import Row, race


def test_sides_take_turns_and_the_warm_up_is_not_counted(monkeypatch):
    turns, spent = [], {"a": [100, 1, 2, 9], "b": [100, 4, 4, 4]}
    monkeypatch.setattr(racing.time, "perf_counter", lambda: sum(took for _, took in turns))

    def side(name):
        return lambda: turns.append((name, spent[name].pop(0))) or 8

    assert race({"a": side("a"), "b": side("b")}, rounds=3) == {"a": 4, "b": 2}
    assert "".join(name for name, _ in turns) == "abababab"


def test_a_row_says_when_its_target_is_missed():
    shown = cells(Row("Work", 3999, "Peer", 1250, target=3.5))
    assert shown == ("Work", "3,999 images/s", "Peer", "1,250", "3.20x", "3.5x, missed")


def test_paintings_become_photographs_and_a_short_run_has_the_first_of_a_long_one(tmp_path):
    (paintings := tmp_path / "paintings").mkdir()
    for colour in ("red", "blue"):
        Image.new("RGB", (40, 30), colour).save(paintings / f"{colour}.png")
    short, long = (sorted(photographs(tmp_path / str(n), n, paintings).iterdir()) for n in (1, 2))
    assert short[0].read_bytes() == long[0].read_bytes() != long[1].read_bytes()
    assert Image.open(long[1]).size == CAMERA
    with pytest.raises(Misconfigured, match="holds 2 pictures, and this needs 3"):
        photographs(tmp_path / "3", 3, paintings)


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(Misconfigured, match=r"named intke.* intake"):
        bench("intke")


def test_a_benchmark_runs_in_its_own_process_and_prints_its_row(capsys):
    bench("intake")
    *_, row = capsys.readouterr().out.strip().splitlines()
    assert row.startswith("| Intake of a 12-megapixel JPEG")
