import json
import time
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from artjury.lvlm.answer import (
    STYLE_PROMPT,
    STYLE_SCHEMA,
    answer_format,
    critique_schema,
    parse_critique,
    parse_style,
)
from artjury.lvlm.reply import InvalidAnswer
from artjury_contracts.styles import Style

KEYS = ["Contrast_Harmony", "Rhythm_Flow", "Symmetry_Balance", "Variety_Unity"]
seeded = settings(derandomize=True, deadline=None)


def reply(scores=(88, 80, 70, 75), **changes):
    answer = {
        "Style_Anchor": "Baroque",
        "Sub_Scores": dict(zip(KEYS, scores, strict=False)),
        "Professional_Critique": "Light {falls} hard.",
    }
    return json.dumps(answer | changes)


@pytest.mark.parametrize(
    ("text", "clean"),
    [
        (reply(), True),
        (f"\n {reply()}\n", True),
        (reply(Overall_Aesthetic_Score=3), True),
        (reply(Style_Anchor="BAROQUE"), True),
        (f"```json\n{reply()}\n```", False),
        (f'Sure {{friend}}! For {{"style": "x"}}, {{"broken": here: {reply()} Enjoy!', False),
        (f"{reply()}\n{reply()}", False),
        (f"[{reply()}]", False),
        (reply().replace("hard.", "hard.\n"), False),
    ],
)
def test_an_answer_is_found_and_is_clean_only_as_bare_json(text, clean):
    answer = parse_critique(text, Style.BAROQUE)
    assert list(answer.sub_scores.values()) == [88, 80, 70, 75]
    assert (answer.text, answer.clean) == ("Light {falls} hard.", clean)


@pytest.mark.parametrize(
    ("text", "error_response"),
    [
        ("", "no complete, valid JSON"),
        ("A lovely painting: 85 out of 100.", "no complete, valid JSON"),
        (reply()[:-8], "no complete, valid JSON"),
        (answer_format(Style.BAROQUE), "no complete, valid JSON"),
        ('{"score": 80}', 'the key "Sub_Scores"'),
        (reply([88, 80, 70]), "Variety_Unity.* is missing"),
        (reply([101, -1, 70, 75]), "Contrast_Harmony.* is 101. .*Rhythm_Flow.* is -1."),
        (reply([float("nan"), 80, 70, 75]), "is NaN"),
        (reply(["88", 80, 70, 75]), 'is "88"'),
        (reply([0.35, 0.25, 0.25, 0.15]), "not weights or fractions"),
        (reply([True, 80, 70, 75]), "is true"),
        (reply([{"score": 88}, 80, 70, 75]), "is an object"),
        (reply().replace("88", "9" * 5000), "is Infinity"),
        (reply(Sub_Scores=[88, 80, 70, 75]), "Contrast_Harmony.* is missing"),
        (reply(Style_Anchor="Cubism"), 'must be "Baroque", but is "Cubism"'),
        (reply(Professional_Critique=" ... "), "Professional_Critique"),
        (reply(Professional_Critique=["Good."]), "Professional_Critique"),
        (reply() + reply([1, 2, 3, 4]), "several different answers"),
        (reply().replace("Rhythm_Flow", "Variety_Unity"), '"Variety_Unity" is given more than'),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_answer_is_refused_in_words_that_say_what_to_fix(text, error_response):
    with pytest.raises(InvalidAnswer, match=error_response):
        parse_critique(text, Style.BAROQUE)


def test_no_echo_is_checked_when_the_style_is_uncertain():
    assert parse_critique(reply(Style_Anchor="Rococo"), None).clean


def test_what_cannot_be_stored_or_shown_is_taken_out_of_the_critique():
    text = reply(Professional_Critique="Bold\x00\x1b\ud800 red.\n留白.")
    assert parse_critique(text, Style.BAROQUE).text == "Bold red.\n留白."


@pytest.mark.parametrize("unit", ["{", '{"', '{"a":', '{"a":"', '{"a":[', "[", '{"a":1}'])
@pytest.mark.parametrize("size", [99_000, 10_000_000])
def test_a_runaway_reply_is_refused_quickly(unit, size):
    text, start = unit * (size // len(unit)), time.process_time()
    with pytest.raises(InvalidAnswer):
        parse_critique(text, None)
    assert time.process_time() - start < 2


prose = st.text().filter(lambda text: "{" not in text)
json_values = st.recursive(
    st.none()
    | st.booleans()
    | st.floats().filter(lambda n: not 0 < n < 1)
    | st.integers(-9, 109)
    | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner),
    max_leaves=8,
)


@seeded
@given(prose, st.lists(st.floats(1, 100), min_size=4, max_size=4), prose)
def test_valid_scores_survive_any_prose_around_them(before, scores, after):
    answer = parse_critique(before + reply(scores) + after, Style.BAROQUE)
    assert list(answer.sub_scores.values()) == scores


@seeded
@given(st.lists(json_values, min_size=4, max_size=4))
def test_scores_are_accepted_exactly_when_each_is_a_number_in_range(scores):
    if all(type(score) in (int, float) and 0 <= score <= 100 for score in scores):
        assert list(parse_critique(reply(scores), None).sub_scores.values()) == scores
    else:
        with pytest.raises(InvalidAnswer):
            parse_critique(reply(scores), None)


@seeded
@given(st.integers(0, len(reply())), st.integers(0, 6), st.text('{}[]":,\\ 1e-', max_size=4))
def test_a_damaged_reply_is_valid_or_refused_and_never_a_crash(at, lost, noise):
    with suppress(InvalidAnswer):
        answer = parse_critique(reply()[:at] + noise + reply()[at + lost :], Style.BAROQUE)
        assert all(0 <= score <= 100 for score in answer.sub_scores.values())


def least_instance(schema):
    """Also checks that the schema keeps to what every provider accepts."""
    assert schema.keys() <= {"type", "enum", "properties", "required", "additionalProperties"}
    assert len(schema.get("enum", [])) < 50
    if schema["type"] != "object":
        return schema.get(
            "enum", [{"string": "Words.", "integer": 0, "number": 0}.get(schema["type"])]
        )[0]
    assert schema["required"] == list(schema["properties"])
    assert schema["additionalProperties"] is False
    return {key: least_instance(inner) for key, inner in schema["properties"].items()}


@pytest.mark.parametrize("style", [*Style, None])
def test_what_the_portable_schema_allows_is_a_clean_answer(style):
    assert parse_critique(json.dumps(least_instance(critique_schema(style))), style).clean


def test_the_style_prompt_and_schema_offer_the_same_16_styles():
    names = STYLE_SCHEMA["properties"]["Style"]["enum"]
    assert [Style(name) for name in names if name in STYLE_PROMPT] == list(Style)
    assert parse_style(json.dumps(least_instance(STYLE_SCHEMA))).label == Style.OIL_PAINTING


def test_a_style_is_read_from_prose():
    guess = parse_style('I think: {"Style": "post impressionism", "Confidence": 1}')
    assert (guess.label, guess.confidence) == (Style.POST_IMPRESSIONISM, 1)


@pytest.mark.parametrize(
    "text",
    [
        "Cubism",
        '{"Style": "Rococo", "Confidence": 0.9}',
        '{"Style": ["Cubism"], "Confidence": 0.9}',
        '{"Style": "Cubism", "Confidence": 90}',
        '{"Style": "Cubism", "Confidence": NaN}',
        '{"Style": "Cubism"}',
    ],
)
def test_an_invalid_style_or_confidence_gives_no_guess(text):
    assert parse_style(text) is None
