import base64
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from artjury.screening.fingerprint import BYTES, CODE_BYTES, Fingerprint, head_of
from artjury.screening.index import CodeIndex
from artjury.screening.likeness import compare
from artjury.training.screening.planting import COPYING
from tests.screening.pictures import fingerprint, painted

HARBOUR = painted(1)


def is_copy(picture, other=HARBOUR):
    likeness = compare(fingerprint(picture), fingerprint(other))
    return bool(likeness and likeness.is_copy)


@pytest.mark.parametrize("method", COPYING)
def test_a_copy_is_known_whichever_comes_first(method):
    for seed in range(3):
        copy = method(HARBOUR, 1, Random(seed))
        assert is_copy(copy) and is_copy(HARBOUR, copy)


def test_the_same_view_painted_again_is_no_copy():
    assert not any(is_copy(painted(1, hand)) for hand in range(1, 5))


def test_the_same_design_in_other_colours_is_no_copy():
    tone, blue, red = HARBOUR.convert("YCbCr").split()
    assert not is_copy(Image.merge("YCbCr", (tone, red, blue)).convert("RGB"))


def test_plain_fields_of_two_colours_are_no_copies():
    fields = [Image.new("RGB", (400, 300), colour) for colour in ("white", "black", "navy", "red")]
    assert not any(is_copy(one, other) for one in fields for other in fields if one is not other)


@settings(max_examples=20)
@given(st.binary(min_size=BYTES, max_size=BYTES))
def test_any_fingerprint_is_read_back_and_matches_itself(packed):
    text = base64.b64encode(packed).decode()
    parsed = Fingerprint.parse(text)
    assert (parsed.text(), head_of(text)) == (text, parsed[:2])
    assert compare(parsed, parsed).is_copy


@given(st.lists(st.tuples(st.sampled_from("abcdef"), st.none() | st.integers(0, 40))))
def test_the_index_agrees_with_a_plain_search(changes):
    index, ones = CodeIndex(), {}
    for id, count in changes:
        if count is None:
            index.discard(id)
            ones.pop(id, None)
        else:
            index.put(id, np.packbits(np.arange(8 * CODE_BYTES) < count).tobytes())
            ones[id] = count
    for id, count in ones.items():
        apart = sorted(abs(n - count) for other, n in ones.items() if other != id)
        found = [abs(ones[other] - count) for other in index.near(id, 3, 20)]
        assert found == [bits for bits in apart if bits <= 20][:3]
