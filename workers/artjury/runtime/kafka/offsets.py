"""Which offset of a partition may be committed while its records finish in any order."""


class Offsets:
    """Holds only the records in flight, so a slow one costs no memory however many pass it.

    It outlives rebalances. Kafka then rewinds to the committed offset, and `begin` turns away
    what this worker has already done or is still doing.
    """

    def __init__(self) -> None:
        self.in_flight: dict[int, int] = {}
        """Offset to broker time, in order of offset."""
        self._next = 0
        self._latest_time = 0
        self._committed: int | None = None

    def rewritten(self, offset: int, time_ms: int) -> bool:
        """Whether an old offset holds a new record: the topic was truncated or made anew."""
        return offset < self._next and time_ms > self._latest_time

    def begin(self, offset: int, time_ms: int) -> bool:
        """Call in the order of delivery. False for a record that was begun before."""
        if self._committed is None:
            self._committed = offset
        if offset < self._next:
            return False
        self.in_flight[offset] = time_ms
        self._next = offset + 1
        self._latest_time = max(self._latest_time, time_ms)
        return True

    def finish(self, offset: int) -> None:
        del self.in_flight[offset]

    def committable(self) -> int | None:
        """The first unfinished offset, if that is past what the group has committed."""
        first = next(iter(self.in_flight), self._next)
        return first if self._committed is not None and first > self._committed else None

    def committed(self, offset: int) -> None:
        if self._committed is not None:
            self._committed = max(self._committed, offset)

    def revoke(self) -> None:
        """Others may now move the group's offset. The next delivery shows where it stands."""
        self._committed = None
