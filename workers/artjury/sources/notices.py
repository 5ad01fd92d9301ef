"""How a reader tells of what it leaves out."""

import sys
from collections.abc import Callable

from artjury.display.terminal import printable

Say = Callable[[str], None]


def say_on_stderr(notice: str) -> None:
    print(printable(notice).replace("\n", " "), file=sys.stderr)
