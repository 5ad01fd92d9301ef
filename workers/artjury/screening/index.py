"""Codes in memory, searched by comparing with every one."""

import cv2
import numpy as np

from artjury.screening.fingerprint import CODE_BYTES


class CodeIndex:
    def __init__(self) -> None:
        self._codes = np.empty((1024, CODE_BYTES), np.uint8)
        self._ids: list[str] = []
        self._rows: dict[str, int] = {}

    def put(self, id: str, code: bytes) -> None:
        row = self._rows.setdefault(id, len(self._ids))
        if row == len(self._ids):
            self._ids.append(id)
        if row == len(self._codes):
            self._codes = np.concatenate([self._codes, np.empty_like(self._codes)])
        self._codes[row] = np.frombuffer(code, np.uint8)

    def discard(self, id: str) -> None:
        if (row := self._rows.pop(id, None)) is None:
            return
        last = self._ids.pop()
        if last != id:
            self._ids[row], self._rows[last] = last, row
            self._codes[row] = self._codes[len(self._ids)]

    def near(self, id: str, count: int, most_bits: int) -> list[str]:
        """Up to `count` others whose codes differ in at most `most_bits`, the nearest first."""
        if (own := self._rows.get(id)) is None:
            return []
        codes = self._codes[: len(self._ids)]
        [bits], [rows] = cv2.batchDistance(
            codes[own : own + 1], codes, cv2.CV_32S, normType=cv2.NORM_HAMMING, K=count + 1
        )
        return [self._ids[row] for row in rows[bits <= most_bits].tolist() if row != own][:count]
