import csv

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from artjury.sources.catalogue import read_entries
from artjury.sources.names import NameIndex
from artjury.sources.picture_columns import WhichColumn
from artjury_contracts.failures import BadItem
from artjury_contracts.upload import Upload

A, B, PAGE = "https://example.org/a.jpg", "https://example.org/b.jpg", "https://example.org/works/1"
DRIVE = "https://drive.example.org/open?id=1Ab"
FILES = ["one.jpg", "two.jpg", "Rain, steam.jpg", "X001.jpg", "12.jpg", "1979.1.jpg"]
KNOWN = NameIndex((name, name) for name in FILES)


@pytest.fixture
def read(tmp_path):
    def read(*rows, delimiter=",", **options):
        with (path := tmp_path / "entries.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file, delimiter=delimiter).writerows(rows)
        return read_entries(path, known=KNOWN, **options)

    return read


def names(entries):
    return [entry.name for entry in entries]


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        *[
            (f"one.jpg{mark}two.jpg", FILES[:2])
            for mark in [",", ", ", "; ", "|", "\n", " ", " and "]
        ],
        *[(f"{DRIVE}{mark}{B}", [DRIVE, B]) for mark in [",", ", ", ";", " ", "\n", " | "]],
        (f"{A}?raw=1, {B}?raw=1", [f"{A}?raw=1", f"{B}?raw=1"]),
        (f"one.jpg, {A}", ["one.jpg", A]),
        (f"a.jpg ({A}),b.jpg ({B})", [A, B]),
        (f"['{A}', '{B}']", [A, B]),
        ("one, two", ["one", "two"]),
        ("Rain, steam.jpg, two.jpg", ["Rain, steam.jpg", "two.jpg"]),
        ("Rain, steam", ["Rain, steam"]),
        ("one, missing.jpg", ["one, missing.jpg"]),
        (iiif := "https://example.org/iiif/1/full/!400,400/0/default.jpg", [iiif]),
        (proxy := f"https://example.org/w_300,h_200/{A}", [proxy]),
    ],
)
def test_each_picture_in_a_cell_is_a_work(read, cell, expected):
    entries = read(["Title", "Files"], ["Fog", cell])
    assert names(entries) == expected
    assert all(entry.metadata == {"title": "Fog"} for entry in entries)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.text("ab.jpg,;| \n()['\"=&/:", max_size=30), st.text('a é,"(0', max_size=10))
def test_any_cell_gives_an_entry(tmp_path_factory, cell, title):
    with (path := tmp_path_factory.mktemp("t") / "t.csv").open("w", encoding="utf-8") as file:
        csv.writer(file).writerows([["file", "title"], [A, "Sun"], [cell, f"Fog at {title}"]])
    assert len(read_entries(path, known=KNOWN)) >= 2


def test_numbered_columns_give_a_work_each_with_its_own_title(read):
    header = ["Artist", "Address 1", "Title", "Image", "Title 2", "Image 2", "Image 3"]
    first, second = read(header, ["Ann", "Quay", "Fog", A, "Sun", B, ""])
    assert (first.name, second.name) == (A, B)
    assert second.metadata == {"artist": "Ann", "address 1": "Quay", "title": "Sun"}
    assert first.metadata["title"] == "Fog"


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize(
    ("row", "expected"),
    [
        (
            {"Your name": "Berg, Ann, Dr, MA", "Medium": "Photo", "Upload your artwork": DRIVE},
            DRIVE,
        ),
        ({"Title": "Fog", "URL": PAGE, "ThumbnailURL": A}, A),
        ({"Link": PAGE, "primaryImage": DRIVE, "primaryImageSmall": B}, DRIVE),
        ({"Werk": "Fog", "Abbildung": "one.jpg", "Website": PAGE}, "one.jpg"),
        ({"Photo": "yes", "Entry": "one.jpg"}, "one.jpg"),
        ({"accession": "X001", "title": "Fog", "url": PAGE}, "X001"),
        ({"file": "one.jpg", "image_url": A}, "one.jpg"),
        ({"title": "Fog", "url": DRIVE}, DRIVE),
    ],
)
def test_the_column_that_holds_pictures_is_found(read, row, expected, delimiter):
    assert names(read(["Spring show"], row, row.values(), delimiter=delimiter)) == [expected]


def test_when_two_columns_could_be_it_both_are_named(read):
    rows = ["Photo", "Upload your artwork"], ["one.jpg", DRIVE]
    with pytest.raises(
        WhichColumn, match=r"'Photo' or 'Upload your artwork'.*--file-column"
    ) as two:
        read(*rows)
    assert [names(read(*rows, file_column=name)) for name in two.value.columns] == [
        ["one.jpg"],
        [DRIVE],
    ]
    with pytest.raises(WhichColumn, match=r"no column is named 'Scan'.*Photo, Upload"):
        read(*rows, file_column="Scan")


def test_a_column_of_pictures_that_is_not_used_is_named(read):
    said = []
    read(["file", "Detail"], ["one.jpg", "two.jpg"], say=said.append)
    assert "'Detail', name it with --file-column" in said[0]


def test_a_list_without_a_header_loses_no_row_in_silence(read):
    with pytest.raises(BadItem, match="needs a header row"):
        read(["one.jpg", "Fog"], ["none yet", "Sun"], ["two.jpg", "Rain"])


def test_a_style_that_is_none_of_ours_stays_metadata(read):
    said = []
    styles = ["Action_painting", "High_Renaissance", "Analytical_Cubism", "Ukiyo_e", "Cubsim"]
    entries = read(["file", "art_style"], *(["one.jpg", one] for one in styles), say=said.append)
    assert [entry.style or entry.metadata["art_style"] for entry in entries] == [
        *("abstract_expressionism", "renaissance", "cubism", "Ukiyo_e", "Cubsim")
    ]
    assert not any(entry.problem for entry in entries)
    assert "'Ukiyo_e', 'Cubsim' (is 'Cubism' meant?)" in said[0]


def test_a_very_long_cell_is_cut_and_its_work_kept(read):
    said = []
    (entry,) = read(["file", "title", "notes"], ["one.jpg", "Fog", "é" * 200_000], say=said.append)
    Upload(id="fog", image=entry.name, metadata=entry.metadata)
    assert (entry.problem, entry.metadata["title"]) == (None, "Fog")
    assert "row 2: notes is cut to its first 32," in said[0]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("12.0", ["12.jpg"]),
        ("1979.1", ["1979.1.jpg"]),
        ("1979.10", []),
        ("1979", []),
        ("scans/ONE.JPG", ["one.jpg"]),
    ],
)
def test_a_name_matches_only_the_file_that_it_means(name, expected):
    assert KNOWN.matches(name) == expected
