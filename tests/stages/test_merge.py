from functools import reduce

import pytest
from hypothesis import given
from hypothesis import strategies as st

from artjury.stages.merge import merge
from artjury.storage.store import Tombstone
from artjury_contracts.upload import EARLIEST
from tests.stages.outcomes import NEW, OLD, outcomes

WHOLE = ["announced", "critiqued", "scored"]
NOISE = [name for name in NEW if name not in ("skipped", "deleted")]


def after(*said, record=None):
    return reduce(merge, [NEW[each] if isinstance(each, str) else each for each in said], record)


@pytest.mark.parametrize(
    ("said", "status", "errors"),
    [
        ("early", "pending", ""),
        ("announced scored", "pending", ""),
        ("critiqued scored", "pending", ""),
        ("announced critique", "pending", "critique"),
        ("early critiqued scored", "complete", ""),
        ("announced skipped scored", "complete", ""),
        ("announced critique scored", "partial", "critique"),
        ("announced critiqued score", "partial", "score"),
        ("announced aggregate scored", "partial", "aggregate"),
        ("announced skipped score", "failed", "score"),
        ("announced prompt score", "failed", "prompt score"),
        ("early intake", "failed", "intake"),
        ("announced style", "failed", "style"),
        ("announced style scored", "pending", ""),
    ],
)
def test_the_status_follows_from_what_has_arrived(said, status, errors):
    record = after(*said.split())
    assert (record.status, [error.stage for error in record.errors]) == (status, errors.split())
    assert (record.finished_at is None) == (status == "pending")


@given(
    st.lists(st.sampled_from([*(NEW[name] for name in NOISE), *OLD.values()]), max_size=12).flatmap(
        lambda noise: st.permutations([*noise, *(NEW[name] for name in WHOLE)])
    )
)
def test_the_newest_sending_completes_in_any_order_despite_repeats_and_failures(said):
    undated = {"finished_at": None}
    assert after(*said).model_copy(update=undated) == after(*WHOLE).model_copy(update=undated)


@given(st.lists(st.sampled_from([*OLD.values(), *NEW.values()]), min_size=1))
def test_halves_of_two_sendings_never_mix(said):
    record = after(*said)
    assert record.sending == max(outcome.sending for outcome in said)
    if not isinstance(record, Tombstone):
        number = int(record.sending[:13])
        assert not record.aansps or record.aansps.total == number
        assert not record.aeki or record.aeki.critique == f"picture {number}"
        assert record.source in (None, f"{number}.jpg")


def test_halves_of_two_pictures_never_mix_when_a_file_changes_between_deliveries():
    changed = outcomes(3, sending=NEW["scored"].sending)
    record = after(changed["announced"], "scored", changed["critiqued"], "critiqued")
    assert (record.image, record.aeki.critique) == (NEW["scored"].image, "picture 2")


@pytest.mark.parametrize("again", NOISE)
def test_a_redelivery_leaves_a_complete_record_alone(again):
    record = after(*WHOLE)
    assert after(again, record=record) is record


def test_a_tombstone_beats_older_sendings_and_not_newer_ones():
    assert isinstance(after("deleted", *OLD.values(), *WHOLE), Tombstone)
    assert after(OLD["deleted"], *WHOLE).status == "complete"


def test_a_malformed_upload_fails_only_an_id_that_is_new():
    malformed = outcomes(0, EARLIEST)["intake"]
    assert after(malformed).status == "failed"
    assert after(malformed, *WHOLE, malformed).status == "complete"
