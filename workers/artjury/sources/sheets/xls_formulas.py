"""Finds `=HYPERLINK()` in an XLS file, by [MS-XLS]. xlrd gives only a formula's saved value."""

import io
import struct
from collections.abc import Iterator

from xlrd.compdoc import CompDoc

from artjury.sources.sheets.links import UNRESOLVED, link_target
from artjury.sources.sheets.sheet import Sheet

_FORMULA, _SHEET = 0x06, 0x85
_HYPERLINK = b"\x67\x01"
_JOIN, _TEXT, _ATTRIBUTE = 0x08, 0x17, 0x19
_CALLS, _REFERENCES = (0x22, 0x42, 0x62), (0x24, 0x44, 0x64)


def link_formulas(data: bytes, sheets: list[Sheet]) -> None:
    """`sheets` are all of the file's worksheets, in its own order."""
    stream = CompDoc(data, logfile=io.StringIO()).get_named_stream("Workbook") or b""
    starts: dict[int, Sheet] = {}
    sheet = Sheet()
    for position, kind, record in _records(stream):
        sheet = starts.get(position, sheet)
        if kind == _SHEET and record[5] == 0:
            starts[int.from_bytes(record[:4], "little")] = sheets[len(starts)]
        elif kind == _FORMULA:
            row, column, length = struct.unpack_from("<HH16xH", record)
            tokens = record[22 : 22 + length]
            if len(tokens) > 4 and tokens[-4] in _CALLS and tokens.endswith(_HYPERLINK):
                sheet.link(row + 1, column, _first_argument(tokens[:-4], sheet))


def _records(stream: bytes) -> Iterator[tuple[int, int, bytes]]:
    position = 0
    while position + 4 <= len(stream):
        kind, length = struct.unpack_from("<HH", stream, position)
        yield position, kind, stream[position + 4 : position + 4 + length]
        position += 4 + length


def _first_argument(tokens: bytes, sheet: Sheet) -> str | None:
    """Works out texts and cells that are joined. Operands come before their operator."""
    stack: list[str] = []
    rest = io.BytesIO(tokens)
    while token := rest.read(1):
        if token[0] == _TEXT:
            length, wide = rest.read(2)
            stack.append(rest.read(length << wide).decode("utf-16-le" if wide else "latin-1"))
        elif token[0] in _REFERENCES:
            row, column = struct.unpack("<HBx", rest.read(4))
            stack.append(sheet.get(row + 1, column).stored)
        elif token[0] == _JOIN:
            stack[-2:] = ["".join(stack[-2:])]
        elif token[0] == _ATTRIBUTE:
            rest.read(3)
        else:
            return UNRESOLVED
    return link_target(stack[0].strip()) if stack else None
