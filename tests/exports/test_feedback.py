import asyncio
from pathlib import Path
from tempfile import TemporaryDirectory

from hypothesis import example, given, settings
from hypothesis import strategies as st

from artjury.exports.feedback import write_feedback
from artjury.exports.page import Contents
from artjury.storage.images import ImageStore
from artjury.storage.terms import cell_key
from tests.works import work

NAMES = st.lists(st.text("aA./\\: é\u0301\u202e*", min_size=1, max_size=4), min_size=1, max_size=6)


async def written_for(works, folder):
    async def stream():
        for one in works:
            yield one

    images = ImageStore(str(folder / "images"))
    return await write_feedback(folder / "out", stream(), images, "artist", Contents())


@settings(max_examples=40)
@given(NAMES)
@example(["..", "con", "NUL.txt", "齐" * 300, "齐" * 301, "/etc/passwd"])
def test_whatever_their_names_no_two_entrants_share_a_file_and_none_leaves_the_folder(names):
    works = [work(n, metadata={"title": f"<{n}>", "artist": name}) for n, name in enumerate(names)]
    with TemporaryDirectory() as folder:
        written = asyncio.run(written_for(works, Path(folder)))
        assert sorted(written.files) == sorted(Path(folder).rglob("*.html"))
        pages = [path.read_text("utf-8") for path in written.files]
    assert all(path.parent.name == "out" and path.name[0] != "." for path in written.files)
    assert len({path.name.casefold() for path in written.files}) == len(pages)
    held = [{cell_key(x) for n, x in enumerate(names) if f"&lt;{n}&gt;" in page} for page in pages]
    assert sorted(map(list, held)) == sorted([key] for key in set(map(cell_key, names)) - {""})
