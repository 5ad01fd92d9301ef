"""A model's tokenizer, with its chat template cut where the user's text goes."""

from collections.abc import Callable
from dataclasses import dataclass

USER_TEXT = "USER-TEXT"
CONVERSATION = [
    {"role": "user", "content": [{"type": "image"}, {"type": "text", "text": USER_TEXT}]}
]


@dataclass(frozen=True)
class Chat:
    encode: Callable[[str], list[int]]
    decode: Callable[[list[int]], str]
    after: str
    """From the end of the user's text to the start of the reply."""
    ends: set[int]

    def question(self, text: str, opening: str = "") -> list[int]:
        """The rest of the user's turn, and the words that the reply is made to start with."""
        gap = " " if opening and not self.after[-1:].isspace() else ""
        return self.encode(f"{text}{self.after}{gap}{opening}")

    def next_word(self, opening: str, word: str) -> int:
        """The first token of a word, as it is spelt after that opening."""
        return self.encode(f"{opening} {word}")[len(self.encode(opening))]
