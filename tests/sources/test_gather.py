import os
import unicodedata
from pathlib import Path

import pytest

from artjury.sources.gather import gather
from artjury_contracts.failures import BadItem

PNG = b"\x89PNG\r\n\x1a\n"


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def put(*names, content=PNG):
    for name in names:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content)


def catalogue(*lines, name="entries.csv"):
    put(name, content="\n".join(lines).encode())
    return name


def files(entries):
    return [os.path.relpath(entry.image) for entry in entries]


def test_a_folder_gives_its_pictures_and_accounts_for_the_rest():
    put("show/b/1.JPG", "show/a/1.JPG", "show/no ending", "show/._1.JPG", "show/.DS_Store")
    put("show/empty.jpg", "show/notes.txt", "show/entries.csv", content=b"")
    Path("show/a/loop").symlink_to("..")
    said = []
    entries = gather(["show"], say=said.append)
    assert files(entries) == ["show/a/1.JPG", "show/b/1.JPG", "show/empty.jpg", "show/no ending"]
    assert len({entry.id for entry in entries}) == 4
    for left_out in ["entries.csv: to use it", "notes.txt: it is not", "2 hidden or system"]:
        assert any(left_out in notice for notice in said)


def test_a_file_has_one_id_however_it_is_reached():
    put("show/Été 1.jpg")
    ways = ["show", "./show/../show/Été 1.jpg", catalogue("file", "show/Été 1.jpg")]
    (only,) = {gather([way])[0].id for way in ways}
    assert only.startswith("ete-1-")
    assert len(gather(ways)) == 1


def test_sources_keep_their_order_and_a_missing_one_fails_alone():
    put("b.jpg", "a.jpg")
    entries = gather(["b.jpg", "https://example.org/c.jpg", "gone.jpg", "a.jpg"])
    assert [Path(e.image).name for e in entries] == ["b.jpg", "c.jpg", "gone.jpg", "a.jpg"]
    assert [e.problem for e in entries] == [None, None, "there is no such file or folder", None]


@pytest.mark.parametrize(
    "written",
    [
        "scans/Anna/Été.JPG",
        "Anna/Été.JPG",
        "anna\\été.jpg",
        "Été",
        unicodedata.normalize("NFD", "Été.jpg"),
        "C:\\Users\\me\\Desktop\\Anna\\Été.JPG",
    ],
)
@pytest.mark.parametrize("folders", [[], ["scans"]])
def test_a_row_finds_its_picture_as_a_person_would(written, folders):
    put("scans/Anna/Été.JPG")
    if written.startswith("C:") and not folders:
        written = written.replace("Desktop", "scans")
    (entry,) = gather([catalogue("File Name;Artist", f"{written};Zoë"), *folders])
    assert files([entry]) == ["scans/Anna/Été.JPG"]
    assert (entry.metadata, entry.problem) == ({"folder": "Anna", "artist": "Zoë"}, None)


@pytest.mark.parametrize(
    ("row", "problem"),
    [
        (",Fog", "it names no picture"),
        ("2.jpg,Fog", "there is no file named 2.jpg"),
        ("cleo/1.jpg,Fog", "there is no file named cleo/1.jpg"),
        ("C:\\cleo\\1.jpg,Fog", "there is no file named"),
        ("1.jpg,Fog", "1.jpg could be"),
        ("anna/1.jpg,Fog,,at dawn", "it has more cells"),
    ],
)
def test_a_bad_row_is_listed_with_its_metadata_and_never_given_anothers_picture(row, problem):
    put("anna/1.jpg", "ben/1.jpg")
    bad, good = gather([catalogue("file,title,style", row, "ben/1.jpg,Sun")])
    assert bad.problem.startswith(f"entries.csv, row 2: {problem}")
    assert (bad.metadata["title"], good.problem) == ("Fog", None)


def test_a_column_overrides_the_flag_which_fills_the_blanks():
    put("a.jpg", "b.jpg")
    rows = ["a.jpg;Post Impressionist;Oil, Romantic, Landscapes", "b.jpg;n/a;"]
    a, b = gather([catalogue("file;STYLE;Category", *rows)], style="cubism")
    assert (a.style, b.style) == ("post_impressionism", "cubism")
    assert (a.category, b.category) == ("oil/romanticism/landscape", None)


def test_a_shows_own_categories_are_metadata():
    put("a.jpg")
    said = []
    (entry,) = gather([catalogue("file,category", "a.jpg,Under 18")], say=said.append)
    assert (entry.metadata, entry.problem) == ({"category": "Under 18"}, None)
    assert "kept as metadata" in said[0]


def test_nothing_to_evaluate_is_an_error():
    Path("show").mkdir()
    with pytest.raises(BadItem, match="No pictures were found in show"):
        gather(["show"])


def test_two_rows_that_name_one_picture_are_two_works():
    put("a.jpg")
    said = []
    first, second = gather([catalogue("file,artist", "a.jpg,Anna", "A.JPG,Ben")], say=said.append)
    assert first.id != second.id
    assert (first.image, second.metadata) == (second.image, {"artist": "Ben"})
    assert "More than one row names" in said[0]


def test_odd_names_are_works_and_each_picture_left_out_is_named():
    put("show/...and the sea.jpg", "show/100%abstract.jpg", "show/.draft.jpg", "show/.old/1.jpg")
    put("show/layers.psd", content=b"8BPS")
    said = []
    entries = gather(["show"], say=said.append)
    assert files(entries) == ["show/...and the sea.jpg", "show/100%abstract.jpg"]
    assert [notice.rpartition("/")[2] for notice in said] == [
        ".draft.jpg: it is hidden.",
        ".old: it is hidden.",
        "layers.psd: it is not a picture that can be read, so export it as JPEG, PNG or TIFF.",
    ]


def test_a_picture_keeps_the_name_of_its_folder():
    put("show/Year 7/1.jpg", "show/Year 8/1.jpg")
    assert [entry.metadata["folder"] for entry in gather(["show"])] == ["Year 7", "Year 8"]


def test_a_collection_has_ids_of_its_own():
    put("a.jpg")
    (usual,) = gather(["a.jpg"])
    (named,) = gather(["a.jpg"], collection="open", audience="child", lane="backfill")
    assert (named.collection, named.audience, named.lane) == ("open", "child", "backfill")
    assert named.id != usual.id


def test_a_link_chooses_among_files_of_one_name():
    put("anna/sunset.jpg", "ben/sunset.jpg")
    link = '"=HYPERLINK(""ben\\sunset.jpg"",""sunset.jpg"")"'
    assert files(gather([catalogue("file,title", f"{link},Dusk")])) == ["ben/sunset.jpg"]


def test_a_picture_beside_the_catalogue_is_found_when_a_folder_is_given_too():
    put("12.jpg", "late/13.jpg")
    assert files(gather([catalogue("file", "12", "13"), "late"])) == ["12.jpg", "late/13.jpg"]
