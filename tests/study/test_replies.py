import pytest
from hypothesis import given
from hypothesis import strategies as st

from artjury.study.replies import naive_format, naive_score


@pytest.mark.parametrize(
    ("reply", "score"),
    [
        ("85", 85),
        ("85.5555", 85.5555),
        ("75. The image is serene.", 75),
        ("3 figures stand in a field.", None),
        ("**Score: 72.5/100**", 72.5),
        ("On a scale from 0 to 100, I would rate it 64.", 64),
        ("Painted in 1889 with 3 figures, it earns 90 out of 100.", 90),
        ("Colour: 90/100. Line: 60/100. Overall score: 75/100.", 75),
        ("Score (0-100): 0", 0),
        ("1. The colours are rich.\n2. The lines flow.", None),
        ("I give it 8/10.", None),
        ("I give it 8.5 out of 10.", None),
        ("I would rate this 1889 landscape highly.", None),
        ("I would rate this 19th-century work highly.", None),
        ("I cannot score it from 0 to 100.", None),
        ("Score: 250", None),
    ],
)
def test_a_naive_score_is_read_only_where_the_reply_gives_one(reply, score):
    assert naive_score(reply) == score


@given(st.lists(st.sampled_from(["score", " ", "/", "100", "7", ".", "-", "out of", "overall"])))
def test_a_naive_score_is_never_out_of_range(pieces):
    assert 0 <= (naive_score("".join(pieces)) or 0) <= 100


@pytest.mark.parametrize(
    ("reply", "form"),
    [
        ('{"score": 80, "critique": "Fine."}', "valid"),
        ('```json\n{"score": 80, "critique": "Fine."}\n```', "recoverable"),
        ('{"score": "80", "critique": "Fine."}', "invalid"),
        ('{"score": 80}', "invalid"),
        ("80. Fine.", "invalid"),
    ],
)
def test_only_bare_and_strictly_typed_json_complies(reply, form):
    assert naive_format(reply) == form
