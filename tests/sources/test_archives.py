import struct
import zipfile
from pathlib import Path, PureWindowsPath

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from artjury.sources.archives import MAX_FILES, unpack
from artjury.sources.gather import gather
from artjury.sources.places import is_under
from artjury_contracts.failures import BadItem

PNG = b"\x89PNG\r\n\x1a\n"


def zipped(path, files):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def test_a_zip_is_read_like_a_folder_with_the_same_ids_each_time(tmp_path):
    files = dict.fromkeys(["anna/1.jpg", "ben\\1.jpg", "__MACOSX/anna/._1.jpg"], PNG)
    archive = zipped(tmp_path / "show.zip", files | {"notes.txt": b"x", "more.zip": b"PK"})
    said = []
    typed, found = gather([str(archive)], say=said.append), gather([str(tmp_path)])
    assert [entry.source for entry in typed] == [f"{archive}/anna/1.jpg", f"{archive}/ben/1.jpg"]
    assert [entry.id for entry in typed] == [entry.id for entry in found]
    assert (Path(typed[1].image).read_bytes(), typed[1].metadata) == (PNG, {"folder": "ben"})
    assert said == [
        f"Left out {archive}/more.zip: a ZIP inside a ZIP is not unpacked.",
        f"Left out {archive}/notes.txt: it is not a picture.",
    ]


def test_a_catalogue_inside_or_beside_a_zip_describes_its_pictures(tmp_path):
    (private := tmp_path / "private.jpg").write_bytes(PNG)
    inside = f"file,title\n1.jpg,Fog\n{private},Not theirs"
    archive = zipped(tmp_path / "show.zip", {"1.jpg": PNG, "list.csv": inside})
    fog, outside = gather([str(archive)])
    assert (fog.metadata, fog.problem) == ({"title": "Fog"}, None)
    assert "there is no file named" in outside.problem
    (beside := tmp_path / "own.csv").write_text("file,title\n1,Mist")
    (mist,) = gather([str(archive), str(beside)])
    assert (mist.id, mist.metadata) == (fog.id, {"folder": "show", "title": "Mist"})


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.sampled_from(["..", ".", "/", "\\", "C:", "a", " ", "../"]), max_size=6))
def test_no_name_leads_outside_the_folder(tmp_path_factory, steps):
    top = tmp_path_factory.mktemp("zip")
    archive = zipped(top / "a.zip", {"".join(steps) + "/x.jpg": PNG})
    folder, said = top.joinpath(*"abcdefg"), []
    written = unpack(archive, folder, said.append)
    assert len(written) + len(said) == 1
    assert list(top.rglob("x.jpg")) == written
    assert all(path.resolve().is_relative_to(folder) for path in written)


def test_a_link_and_a_damaged_file_are_named_and_the_rest_is_kept(tmp_path):
    link = zipfile.ZipInfo("link.jpg")
    link.external_attr = 0o120777 << 16
    archive = zipped(tmp_path / "a.zip", {link: "../x", "bad.jpg": b"12345", "good.jpg": PNG})
    archive.write_bytes(archive.read_bytes().replace(b"12345", b"54321"))
    said = []
    assert [path.name for path in unpack(archive, tmp_path / "out", said.append)] == ["good.jpg"]
    assert [notice.split()[2] for notice in said] == ["link.jpg", "bad.jpg"]


@pytest.mark.parametrize(("size", "cause"), [(2**32 - 2, "10 GiB"), (2**27, "100 times")])
def test_a_zip_that_unpacks_past_a_limit_is_refused_unwritten(tmp_path, size, cause):
    archive = zipped(tmp_path / "a.zip", dict.fromkeys(["1.png", "2.png", "3.png"], PNG))
    declared = struct.pack("<II", len(PNG), len(PNG))
    archive.write_bytes(archive.read_bytes().replace(declared, struct.pack("<II", len(PNG), size)))
    with pytest.raises(BadItem, match=f"a.zip unpacks to more than the limit of {cause}"):
        unpack(archive, tmp_path / "out")
    assert not list((tmp_path / "out").iterdir())


def test_a_zip_of_too_many_files_fails_alone(tmp_path):
    zipped(tmp_path / "a.zip", {f"{number}.png": b"" for number in range(MAX_FILES + 1)})
    (tmp_path / "b.png").write_bytes(PNG)
    picture, archive = gather([str(tmp_path)])
    assert picture.problem is None
    assert "limit of 20,000 files" in archive.problem


@pytest.mark.parametrize("path", [r"D:\scans\1.jpg", r"\\office\art\1.jpg"])
def test_the_whole_machine_holds_every_drive_and_share_of_windows(path):
    assert is_under(PureWindowsPath(path), PureWindowsPath("/"))
    assert not is_under(PureWindowsPath(path), PureWindowsPath("C:/"))
