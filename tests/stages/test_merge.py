from functools import reduce

import pytest
from hypothesis import given
from hypothesis import strategies as st

from artjury.stages.merge import merge
from artjury.storage.work import MAX_PICTURES, Work
from artjury_contracts.upload import EARLIEST
from tests.stages.outcomes import NEW, OLD, outcomes

WHOLE = ["announced", "critiqued", "scored"]
NOISE = [name for name in NEW if name not in ("skipped", "deleted")]


def merged(*said, work=None):
    heard = [NEW[each] if isinstance(each, str) else each for each in said]
    return reduce(merge, heard, work or Work("a"))


def after(*said):
    return merged(*said).shown


def whole(said):
    return [said[name] for name in WHOLE]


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
    work = merged(*said)
    assert work.latest == max(outcome.sending for outcome in said)
    if record := work.shown:
        number = int((record.earlier or record.sending)[:13])
        assert not record.aansps or record.aansps.total == number
        assert not record.aeki or record.aeki.critique == f"picture {number}"
        assert record.source in (None, f"{number}.jpg")


def test_halves_of_two_pictures_never_mix_when_a_file_changes_between_deliveries():
    changed = outcomes(3, sending=NEW["scored"].sending)
    record = after(changed["announced"], "scored", changed["critiqued"], "critiqued")
    assert (record.image, record.aeki.critique) == (NEW["scored"].image, "picture 2")


@pytest.mark.parametrize("again", NOISE)
def test_a_redelivery_leaves_a_complete_record_alone(again):
    work = merged(*WHOLE)
    assert merged(again, work=work) is work


def test_a_deletion_beats_older_sendings_and_not_newer_ones():
    assert after("deleted", *OLD.values(), *WHOLE) is None
    assert after(OLD["deleted"], *WHOLE).status == "complete"


def test_a_malformed_upload_fails_only_an_id_that_is_new():
    malformed = outcomes(0, EARLIEST)["intake"]
    assert after(malformed).status == "failed"
    assert after(malformed, *WHOLE, malformed).status == "complete"


@given(st.permutations([*whole(OLD), NEW["early"], NEW["intake"]]))
def test_an_overtaken_sending_still_shows_if_the_later_one_fails(said):
    record = after(*said)
    assert (record.status, record.sending) == ("failed", NEW["early"].sending)
    assert (record.earlier, record.aeki.critique) == (OLD["early"].sending, "picture 1")


@given(st.permutations([*whole(OLD), *whole(NEW)]))
def test_a_replaced_picture_is_kept_whichever_finishes_first(said):
    work = merged(*said)
    assert [one.aansps.total for one in (work.shown, *work.replaced)] == [2, 1]


@pytest.mark.parametrize(("lost", "other"), [("critique", "scored"), ("score", "critiqued")])
def test_a_half_that_fails_is_shown_from_the_last_sending_of_the_same_picture(lost, other):
    again = outcomes(1, NEW["early"].sending)
    record = after(*whole(OLD), again["announced"], again[lost], again[other])
    assert (record.status, record.earlier) == ("partial", OLD["early"].sending)
    assert (record.aansps.total, record.aeki.critique) == (1, "picture 1")
    repaired = merged(*whole(OLD), again[lost], *whole(again))
    assert (repaired.shown.earlier, len(repaired.sendings)) == (None, 1)


def test_the_critique_of_another_picture_is_never_kept():
    record = after(*whole(OLD), "announced", "skipped", "scored")
    assert (record.aeki, record.aeki_skipped) == (None, True)


def test_an_id_lets_go_of_its_oldest_picture_past_the_limit():
    work = merged(*(one for n in range(1, MAX_PICTURES + 2) for one in whole(outcomes(n))))
    assert (len(work.replaced), work.dropped) == (MAX_PICTURES - 1, (f"{1:064}",))
