"""Names as people type them."""

import re


def words(name: str) -> list[str]:
    """The words of a name, whatever its case and punctuation."""
    return re.findall(r"[^\W_]+", name.casefold().replace("&", " and "))
