import numpy as np
import pytest
from safetensors.numpy import load_file

from artjury.aeki.compiler import Compiler
from artjury.evidence.measure import measure
from artjury.lvlm.local.outline import write_critique
from artjury.lvlm.local.subjects import SUBJECTS, VECTORS, propose
from artjury.settings.aeki import AekiSettings
from artjury.vision.embedder import SERVED
from artjury_contracts.evaluation import StyleAnchor
from artjury_contracts.messages import Embedding
from tests.evidence.scenes import disc, stripes


def critique(style, picture=None, subject=None, audience="curator"):
    anchor = StyleAnchor(label=style, confidence=1, uncertain=False)
    instruction = Compiler(AekiSettings()).compile(anchor)
    return write_critique(instruction, subject, measure(picture or disc()), audience)


def test_the_heaviest_principle_comes_first_and_at_more_length():
    colour_first, lines_first = (
        critique(style, stripes(0)).split("\n\n")[1:] for style in ("impressionism", "ink wash")
    )
    assert "light and dark" in colour_first[0] and "light and dark" not in lines_first[0]
    [brief] = [paragraph for paragraph in lines_first if "light and dark" in paragraph]
    assert colour_first[0].count(".") > brief.count(".") == 1


def test_it_names_only_colours_and_places_that_are_there():
    red_on_blue, black_on_white = critique("realism"), critique("realism", stripes(0))
    assert "blue" in red_on_blue and "upper left" in red_on_blue
    assert not any(word in black_on_white for word in ("blue", " red", "upper left"))


def test_it_says_where_the_subject_and_the_rest_came_from():
    named, unnamed = critique("cubism", subject="a dog"), critique("cubism")
    assert "shows a dog." in named and "two models agreed" in named
    assert "shows" not in unnamed and "subject" not in unnamed
    assert all("was measured from the picture" in text for text in (named, unnamed))


def test_a_childs_has_no_scores_or_movements():
    text = critique("impressionism", subject="a dog", audience="child")
    assert text.startswith("Your picture shows a dog.")
    assert "score" not in text and "Impressionism" not in text


@pytest.mark.parametrize(
    "like, proposed",
    [
        (["a dog"], ["an animal", "a dog"]),
        (["a dog", "a cat"], ["an animal"]),
        (["a dog", "a castle"], []),
        (["calligraphy"], []),
    ],
)
def test_a_subject_is_proposed_only_as_exactly_as_is_sure(like, proposed):
    vectors = load_file(VECTORS)["subjects"]
    assert len(vectors) == len(SUBJECTS)
    vector = np.mean([vectors[SUBJECTS.index(subject)] for subject in like], 0).tobytes()
    assert propose(Embedding(model=SERVED.name, vector=vector)) == proposed
    assert propose(Embedding(model="another", vector=vector)) == []
