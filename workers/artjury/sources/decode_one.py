"""The child process of `decoding`: it writes one picture's rendition, or why there is none."""

import pickle
import sys
from contextlib import suppress
from pathlib import Path

from artjury.pictures.rendition import render
from artjury_contracts.failures import BadItem

if __name__ == "__main__":
    # For want of memory, Linux then kills this process and not the worker.
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")
    try:
        pickle.dump(render(Path(sys.argv[1])), sys.stdout.buffer)
    except MemoryError:
        pickle.dump(BadItem("there is too little memory to decode it"), sys.stdout.buffer)
    except BadItem as error:
        pickle.dump(BadItem(str(error)), sys.stdout.buffer)
