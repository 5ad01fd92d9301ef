import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from artjury.runtime.codec import Malformed, decode, read_heading
from artjury.runtime.transport import Record
from artjury_contracts.topics import Topic
from artjury_contracts.upload import EARLIEST, sending_of

STAMP = sending_of(5, 1, 9)


def record(value):
    return Record(
        value if isinstance(value, bytes | None) else json.dumps(value).encode(), STAMP, 0
    )


def upload(**fields):
    return {"id": "a", "image": "a.jpg"} | fields


@pytest.mark.parametrize(
    "value",
    [
        upload(id="17"),
        upload(id=17),
        upload(id="17", later_field=True, sending="ignored"),
        upload(id="17", style="", category=None, metadata=None),
        b"\xef\xbb\xbf" + json.dumps(upload(id="17"), indent=2).encode() + b"\r\n",
    ],
)
def test_an_upload_is_read_as_other_languages_write_it(value):
    message = decode(Topic.UPLOADS, record(value))
    assert (message.id, message.sending, message.upload.style) == ("17", STAMP, None)


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        (None, "empty"),
        (b"", "empty"),
        (b"\xff\xd8", "Invalid JSON"),
        (b"[" * 100_000, "Invalid JSON"),
        (b" " * 2**21, "larger than"),
        ([], "should be an object"),
        ({"id": "a"}, "image: Field required"),
        (upload(id=""), "id: "),
        (upload(schema_version=2), "schema_version"),
        (upload(style="gothic"), "style"),
        (upload(metadata={"n": 2**70}), "64 bits"),
        (upload(metadata={"n": float("nan")}), "finite"),
        (upload(metadata={"a\0": 1}), "NUL"),
        (upload(metadata={"a": "\ud800"}), "Invalid JSON"),
        (upload(metadata={"a": [[[[[[[[1]]]]]]]]}), "nested"),
        (upload(metadata={"a": "x" * 70_000}), "larger than"),
    ],
    ids=lambda value: repr(value)[:40],
)
def test_a_malformed_upload_is_refused_with_its_cause(value, cause):
    with pytest.raises(Malformed, match=cause):
        decode(Topic.UPLOADS, record(value))


@pytest.mark.parametrize("claimed", [STAMP, "yesterday"])
def test_a_malformed_upload_keeps_its_id_and_loses_to_every_sending(claimed):
    heading = read_heading(Topic.UPLOADS, record({"id": 4, "sending": claimed}))
    assert (heading.id, heading.sending) == ("4", EARLIEST)


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=5,
)
FIELDS = st.sampled_from(["id", "image", "style", "category", "metadata", "kind", "sending"])


@given(
    st.sampled_from([topic for topic in Topic if topic.has_lanes]),
    st.binary() | st.dictionaries(FIELDS, JSON).map(lambda f: upload(**f)),
)
def test_any_record_is_a_message_or_malformed(topic, value):
    try:
        assert decode(topic, record(value)).sending == STAMP
    except Malformed as error:
        assert str(error)
