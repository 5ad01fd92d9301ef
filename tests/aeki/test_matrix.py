import pytest

from artjury.aeki.matrix import TABLE_1, load_matrix
from artjury.lvlm.vocabulary import STYLE_NAMES
from artjury_contracts.failures import Misconfigured
from artjury_contracts.styles import Principle, Style

PUBLISHED = {
    "Oil Painting (general)": (0.30, 0.20, 0.25, 0.25),
    "Watercolor": (0.35, 0.30, 0.10, 0.25),
    "Impressionism": (0.50, 0.20, 0.20, 0.10),
    "Post-Impressionism": (0.35, 0.30, 0.10, 0.25),
    "Pointillism": (0.40, 0.30, 0.10, 0.20),
    "Fauvism": (0.45, 0.25, 0.10, 0.20),
    "Renaissance Classicism": (0.20, 0.15, 0.40, 0.25),
    "Baroque": (0.35, 0.25, 0.25, 0.15),
    "Romanticism": (0.35, 0.30, 0.15, 0.20),
    "Realism": (0.25, 0.15, 0.30, 0.30),
    "Digital Illustration": (0.30, 0.20, 0.20, 0.30),
    "Traditional Chinese Ink Wash": (0.10, 0.60, 0.20, 0.10),
    "Expressionism": (0.40, 0.30, 0.10, 0.20),
    "Cubism": (0.20, 0.20, 0.30, 0.30),
    "Surrealism": (0.25, 0.20, 0.20, 0.35),
    "Abstract Expressionism/Action Painting": (0.30, 0.45, 0.05, 0.20),
}
BAROQUE = "baroque,0.35,0.25,0.25,0.15"


@pytest.fixture
def edited(tmp_path):
    def load(old, new):
        path = tmp_path / "table1.csv"
        path.write_text(TABLE_1.read_text().replace(old, new))
        return load_matrix(path)

    return load


def test_all_16_rows_are_exactly_those_of_table_1():
    rows = load_matrix().rows
    assert {STYLE_NAMES[s]: tuple(rows[s][p] for p in Principle) for s in Style} == PUBLISHED


def test_each_name_of_table_1_reads_back_as_its_style():
    assert [Style(name) for name in PUBLISHED] == list(Style)


@pytest.mark.parametrize(
    "row", ["35,25,25,15", "7,5,5,3", "35%,25%,25%,15%", "0.07,0.05,0.05,0.03", "2.1,1.5,1.5,0.9"]
)
def test_a_row_on_any_scale_is_normalised_without_rounding_error(edited, row):
    assert edited(BAROQUE, f"baroque,{row}") == load_matrix()


def test_the_table_as_the_paper_prints_it_loads_from_a_european_spreadsheet(tmp_path):
    lines = ["Our weights", "", "Artistic Category;w1;w2;w3;w4"]
    lines += [";".join([name, *map(str, row)]).replace(".", ",") for name, row in PUBLISHED.items()]
    path = tmp_path / "ours.csv"
    path.write_text("\r\n".join(lines), "utf-8-sig")
    assert load_matrix(path).rows == load_matrix().rows


def test_an_edited_table_has_another_name(edited):
    assert edited(BAROQUE, "baroque,1,1,1,1").name != load_matrix().name


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (BAROQUE, "baroque,0.35,-0.25,0.25,0.15", "row 9: rhythm_flow needs a number"),
        (BAROQUE, "baroque,0.35,,0.25,0.15", "row 9: rhythm_flow needs a number"),
        (BAROQUE, "baroque,inf,0.25,0.25,0.15", "row 9: contrast_harmony is 'inf'"),
        (BAROQUE, "baroque,0,0,0,0", "row 9: every weight is 0"),
        (BAROQUE, "", "no row for baroque"),
        ("baroque", "rococo", "'rococo' is none of oil_painting"),
        ("baroque", "Watercolour", "watercolor has a row already"),
        ("variety_unity", "other", "variety_unity needs a number"),
        ("style", "kind", "no header row has a column named style"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(edited, old, new, cause):
    with pytest.raises(Misconfigured, match=cause):
        edited(old, new)
