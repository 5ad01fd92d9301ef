"""The terms that a work is found by: words for a search, and hashes for what must be exact."""

import hashlib
import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, zip_longest

from artjury.display.captions import artist_of, file_name, texts_in, title_of
from artjury_contracts.evaluation import Evaluation

MAX_WORDS = 128
MAX_CELLS = 256
_WORD_LENGTH = 20
# Chinese and Japanese put no spaces between words, so each of their characters is one.
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+")
_ACCENT = re.compile(r"[\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u064b-\u065f]")
_APOSTROPHE = re.compile(r"['`\u2018\u2019\u02bb\u02bc]")
# Letters that Unicode does not take apart into a plain letter and an accent.
_PLAIN = str.maketrans(
    dict(zip("øłđðħŧ\u0131", "olddhti", strict=True)) | {"æ": "ae", "œ": "oe", "þ": "th"}
)
CAPTIONS = {"title": title_of, "artist": artist_of, "file": file_name}


def words_in(text: str) -> list[str]:
    """As they are typed in a hurry: Søren is `soren`, and O'Keeffe is `okeeffe`."""
    plain = _APOSTROPHE.sub("", text[:2000]).casefold()
    if not plain.isascii():
        plain = _ACCENT.sub("", unicodedata.normalize("NFKD", plain)).translate(_PLAIN)
    return [word[:_WORD_LENGTH] for word in _WORD.findall(plain)]


def search_words(evaluation: Evaluation) -> list[str]:
    """Each field gives a word in turn, so that a long one crowds out no other."""
    captions = [caption(evaluation) for caption in CAPTIONS.values()]
    texts = list(dict.fromkeys([*captions, *sorted(texts_in(evaluation.metadata), key=len)]))
    fields = [_words_and_parts(text) for text in texts[:MAX_WORDS] if text]
    in_turn = chain.from_iterable(zip_longest(*fields))
    return list(dict.fromkeys(filter(None, in_turn)))[:MAX_WORDS]


def _words_and_parts(text: str) -> list[str]:
    parted = _APOSTROPHE.sub(" ", text)
    return words_in(text) + (words_in(parted) if parted != text else [])


def cell_key(text: str) -> str:
    """Two values are the same if they differ only in case and spacing."""
    return " ".join(unicodedata.normalize("NFC", text).casefold().split())


@lru_cache(1024)
def column_key(column: str) -> str:
    return cell_key(column.replace("_", " "))


def cells(evaluation: Evaluation) -> Iterator[tuple[str, str]]:
    """Each column and value. `title`, `artist` and `file` work whatever the sheet calls them."""
    own = set(map(column_key, evaluation.metadata))
    for column, caption in CAPTIONS.items():
        if column not in own and (text := caption(evaluation)):
            yield column, text
    for column, value in evaluation.metadata.items():
        yield from ((column, text) for text in texts_in(value) if text.strip())


def cells_of(evaluation: Evaluation, column: str) -> list[str]:
    return [text for name, text in cells(evaluation) if column_key(name) == column_key(column)]


def term(*parts: str) -> str:
    """No word begins as it does, and all are of one length: as a prefix, it is exact."""
    joined = "\0".join(parts).encode(errors="replace")
    return "=" + hashlib.blake2b(joined, digest_size=8).hexdigest()


def cell_term(column: str, value: str) -> str:
    return term("cell", column_key(column), cell_key(value))


def file_term(evaluation: Evaluation) -> str | None:
    """The same for the same bytes under the same name in one collection, in whatever folder."""
    if not evaluation.digest:
        return None
    return term("file", evaluation.collection, evaluation.digest, cell_key(file_name(evaluation)))
