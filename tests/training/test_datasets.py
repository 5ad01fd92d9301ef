import math
from pathlib import Path
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from artjury.aansps.scorer import SCORES
from artjury.training.datasets import read_scores
from artjury.training.labels import LabelledWork
from artjury.training.splits import keep_back_a_tenth
from artjury.training.style_labels import read_styles
from artjury_contracts.categories import Category
from artjury_contracts.failures import BadItem
from artjury_contracts.styles import Style

ATTRIBUTES = (
    "Theme and logic,Creativity,Layout and composition,Space and perspective,The sense of order,"
    "Light and shadow,Color,Details and texture,The overall,Mood"
)
SPLIT_HEADER = f"filename,Artistic Categories,Score,{ATTRIBUTES}\n"


def scores_in(folder, text, name="table.csv", total=None, scale=None, say=print):
    (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_scores(folder / name, None, total, scale, say)


def given_scores(work):
    pairs = zip(SCORES, work.scores, strict=True)
    return {name: round(score, 3) for name, score in pairs if not math.isnan(score)}


def test_the_second_apdd_table_is_read_as_published(tmp_path):
    (tmp_path / "images").mkdir()
    (tmp_path / "images/a.jpg").touch()
    header = f"filename,Artistic Categories,Total aesthetic score,{ATTRIBUTES},Language Comment\n"
    row = b'a.JPG,sketching*classicism*still life,60.5,1,,2,3,4,5,,6,7,8,"Skilled\xa3\xac firm"\n'
    (work,) = scores_in(tmp_path, header.encode() + row)
    assert work.path == tmp_path / "images/a.jpg"
    assert work.category is Category.SKETCH_CLASSICISM_STILL_LIFE
    scored = dict(zip(work.category.attributes, range(1, 9), strict=True))
    assert given_scores(work) == {"total": 6.05, **scored}


@pytest.mark.parametrize("table", ["all.csv", "train.csv"])
def test_the_official_split_is_used_where_it_lies_beside_the_table(tmp_path, table):
    rows = {part: f"{part}.png,,5,,,,,,,,,,\n" for part in ("train", "valid", "test")}
    for part, row in rows.items():
        (tmp_path / f"{part}.csv").write_text(SPLIT_HEADER + row)
    (tmp_path / "all.csv").write_text(SPLIT_HEADER + "".join(rows.values()))
    works = read_scores(tmp_path / table, None, None, None, lambda _: None)
    assert {work.name: work.part for work in works} == {f"{part}.png": part for part in rows}


def test_the_split_of_another_table_is_not_borrowed(tmp_path):
    (tmp_path / "train.csv").write_text("file,score\na.png,1\n")
    (tmp_path / "test.csv").write_text("file,score\nb.png,1\n")
    assert [work.part for work in scores_in(tmp_path, "file,score\nb.png,1\n")] == [None]


@given(st.integers(10, 60), st.integers(10, 60), st.integers())
def test_a_tenth_is_kept_back_in_any_order_but_ten_labels_always_train(count, themed, seed):
    works = [
        LabelledWork(str(n), Path(str(n)), scores=(5, 5 if n < themed else math.nan))
        for n in range(count)
    ]
    split, shuffled = (keep_back_a_tenth(w) for w in (works, Random(seed).sample(works, count)))
    assert {(w.name, w.part) for w in split} == {(w.name, w.part) for w in shuffled}
    training = [work for work in split if work.part == "train"]
    assert count - len(training) == min(round(count / 10), count - 10)
    assert sum("theme_and_logic" in work.labelled for work in training) >= 10


def test_every_column_and_row_that_is_left_out_is_named(tmp_path):
    (tmp_path / "b.png").touch()
    text, said = "File,Score,Rating,Brushwork,Mood\na.png,1,2,3,\nb.png,,2,3,\n", []
    _, unscored = scores_in(tmp_path, text, say=said.append)
    assert (unscored.path, unscored.problem) == (None, "it has no score")
    assert said[1].startswith("Left out these columns: 'Rating', 'Brushwork'.")
    assert said[2] == "Left out the column 'Mood': it is empty."


def test_a_table_in_a_code_page_is_read_as_it_is_told(tmp_path):
    (tmp_path / "t.csv").write_bytes("file,score\nёж.png,1\n".encode("cp1251"))
    (work,) = read_scores(tmp_path / "t.csv", None, None, None, print, "cp1251")
    assert work.name == "ёж.png"


def test_a_users_table_may_have_any_scores_on_any_scale(tmp_path):
    text = "Image;Jury;Colour;Mood;Category;Split\na.png;4,5;1;n/a;Under 18;Test\n"
    (work,) = scores_in(tmp_path, text, total="jury", scale=(1, 5))
    assert given_scores(work) == {"total": 8.75, "color": 0}
    assert (work.category, work.part, work.path) == (None, "test", None)
    assert work.problem == "there is no file named a.png"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("file,score\na.png,65\n", "row 2: score is 65, outside 0 to 10.*--scale"),
        ("file,score\na.png,good\n", "row 2: score is 'good', not a number"),
        ("file,stars\na.png,3\n", "--total. It has: file, stars"),
        ("file,score\n", "no rows"),
        ("file,score,split\na.png,3,later\n", "row 2: split is 'later'"),
        ("file,score,category\na,1,oil/classicism/portrait\nb,1,oil\n", "row 3: 'oil' is no known"),
    ],
)
def test_a_label_that_cannot_be_read_is_named(tmp_path, text, cause):
    with pytest.raises(BadItem, match=cause):
        scores_in(tmp_path, text)


def test_styles_and_artists_come_from_folders(tmp_path):
    names = (
        "Post-Impressionism/Gauguin/a.jpg baroque/b.png baroque/.c.png x/d.png Other/e.png f.png"
    )
    for name in names.split():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    works = read_styles(tmp_path, None, print)
    assert {(work.path.name, work.style, work.artist) for work in works if work.path} == {
        ("a.jpg", Style.POST_IMPRESSIONISM, "gauguin"),
        ("b.png", Style.BAROQUE, ""),
        ("e.png", "other", ""),
    }
    assert {Path(work.name).name for work in works if work.problem} == {"d.png", "f.png"}


def test_styles_come_from_a_table_and_a_row_without_one_is_left_out(tmp_path):
    (tmp_path / "a.png").touch()
    (tmp_path / "t.csv").write_text("file,Style,Artist\na.png,Watercolour, A  Painter\na.png,,\n")
    styled, bare = read_styles(tmp_path / "t.csv", None, print)
    assert (styled.style, styled.artist) == (Style.WATERCOLOR, "a painter")
    assert (bare.path, bare.problem) == (None, "it has no style")
