"""Other people's text, on its way to a terminal."""


def printable(text: str) -> str:
    """A control character in a file's name, a title or a critique must not steer the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else " " for c in text)
