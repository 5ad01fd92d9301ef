from collections import Counter

import pytest

from artjury.training.datasets import LabelledWork
from artjury.training.wikiart import more_by_the_same_artists
from artjury_contracts.failures import BadItem
from artjury_contracts.styles import Style

LISTED = [LabelledWork("a.jpg", None, artist=artist) for artist in ("juan-gris", "raoul-dufy")]


def put(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).touch()


def test_only_listed_artists_in_known_styles_are_taken(tmp_path):
    put(tmp_path, "Cubism/juan-gris_guitar.jpg", "Abstract_Expressionism/raoul-dufy_a_b.jpg")
    put(tmp_path, "Cubism/albert-gleizes_man.jpg", "Rococo/juan-gris_swing.jpg")
    assert {(work.artist, work.style) for work in more_by_the_same_artists(tmp_path, LISTED)} == {
        ("juan-gris", Style.CUBISM),
        ("raoul-dufy", Style.ABSTRACT_EXPRESSIONISM),
    }


def test_a_prolific_artist_does_not_crowd_out_another(tmp_path):
    put(tmp_path, *(f"Cubism/juan-gris_{number}.jpg" for number in range(700)))
    put(tmp_path, *(f"Cubism/raoul-dufy_{number}.jpg" for number in range(50)))
    taken = Counter(work.artist for work in more_by_the_same_artists(tmp_path, LISTED))
    assert taken == {"juan-gris": 550, "raoul-dufy": 50}


def test_the_wrong_folder_is_named(tmp_path):
    with pytest.raises(BadItem, match="holds no Style/artist_title"):
        more_by_the_same_artists(tmp_path / "absent", LISTED)
