from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from artjury.runtime.kafka.offsets import Offsets


class Group(RuleBasedStateMachine):
    """Two workers pass one partition back and forth, and may crash or fail to commit."""

    def __init__(self):
        super().__init__()
        self.workers = [Offsets(), Offsets()]
        self.begun = [set(), set()]
        self.owner = 0
        self.committed = self.position = 0
        self.finished = set()

    @rule(count=st.integers(1, 5))
    def deliver(self, count):
        for offset in range(self.position, self.position + count):
            if self.workers[self.owner].begin(offset, time_ms=offset):
                assert offset not in self.begun[self.owner], "one worker began a record twice"
                self.begun[self.owner].add(offset)
            else:
                assert offset in self.begun[self.owner] | self.finished, "a record was skipped"
        self.position += count

    @rule(worker=st.integers(0, 1), data=st.data())
    def finish(self, worker, data):
        if in_flight := list(self.workers[worker].in_flight):
            offset = data.draw(st.sampled_from(in_flight))
            self.workers[worker].finish(offset)
            self.finished.add(offset)

    @precondition(lambda self: self.workers[self.owner].committable())
    @rule(reaches_broker=st.booleans(), acknowledged=st.booleans())
    def commit(self, reaches_broker, acknowledged):
        offset = self.workers[self.owner].committable()
        if reaches_broker:
            assert offset >= self.committed, "the group's offset went back"
            self.committed = offset
            if acknowledged:
                self.workers[self.owner].committed(offset)

    @rule(owner=st.integers(0, 1))
    def rebalance(self, owner):
        for worker in self.workers:
            worker.revoke()
        self.owner, self.position = owner, self.committed

    @rule(worker=st.integers(0, 1))
    def crash(self, worker):
        self.workers[worker], self.begun[worker] = Offsets(), set()
        self.rebalance(1 - worker)

    @invariant()
    def nothing_unfinished_is_committed(self):
        assert self.finished >= set(range(self.committed))

    @invariant()
    def an_idle_owner_can_commit_all_it_was_given(self):
        owner = self.workers[self.owner]
        if not owner.in_flight:
            assert (owner.committable() or self.committed) >= self.position


TestGroup = Group.TestCase
TestGroup.settings = settings(max_examples=150, stateful_step_count=40)


def test_a_slow_record_holds_back_the_commit_but_no_memory():
    offsets = Offsets()
    offsets.begin(0, 0)
    for offset in range(1, 1000):
        offsets.begin(offset, 0)
        offsets.finish(offset)
    assert (offsets.committable(), len(offsets.in_flight)) == (None, 1)
    offsets.finish(0)
    assert offsets.committable() == 1000


def test_a_new_record_at_an_old_offset_is_not_taken_for_a_redelivery():
    offsets = Offsets()
    offsets.begin(7, time_ms=1000)
    assert not offsets.rewritten(7, time_ms=1000)
    assert offsets.rewritten(0, time_ms=2000)
