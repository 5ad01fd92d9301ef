import os

import pytest


def missing(what):
    """A developer's machine may lack a program. CI may not."""
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(what)
