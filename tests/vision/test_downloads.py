import socket

import pytest
from huggingface_hub import constants

from artjury.vision.downloads import fetch
from artjury_contracts.failures import Misconfigured

REVISION = "0" * 40


@pytest.fixture
def snapshot(tmp_path, monkeypatch):
    """Where an empty cache would hold the model `gallery/model`."""
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    folder = tmp_path / "models--gallery--model/snapshots" / REVISION
    folder.mkdir(parents=True)
    (folder / "config.json").write_text("{}")
    return folder


@pytest.fixture(autouse=True)
def look_ups(monkeypatch):
    """The hosts that were asked for. None of them is ever reached."""
    hosts = []

    def unreachable(host, *_, **__):
        hosts.append(host)
        raise socket.gaierror("no network")

    monkeypatch.setattr(socket, "getaddrinfo", unreachable)
    return hosts


def test_a_folder_is_used_as_it_is(tmp_path):
    assert fetch(str(tmp_path)) == tmp_path


def test_a_cached_model_needs_no_network_and_says_nothing(snapshot, look_ups, capsys):
    (snapshot / "model.safetensors").touch()
    assert fetch("gallery/model", revision=REVISION) == snapshot
    assert (look_ups, capsys.readouterr().err) == ([], "")


def test_an_interrupted_download_is_not_taken_for_the_model(snapshot):
    with pytest.raises(Misconfigured, match=r"gallery/model .* could not be downloaded"):
        fetch("gallery/model", revision=REVISION)


def test_a_mistyped_folder_gets_a_plain_message(tmp_path, look_ups):
    with pytest.raises(Misconfigured, match="neither a folder nor"):
        fetch(str(tmp_path / "modle"))
    assert look_ups == []
