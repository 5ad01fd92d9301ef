"""XLSX and ODS files are ZIPs of XML parts."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element, iterparse
from zipfile import ZipFile

from artjury.sources.sheets.sheet import MAX_BYTES
from artjury_contracts.failures import BadItem


def check_unpacked(package: ZipFile) -> None:
    parts = (part for part in package.infolist() if not is_picture_part(part.filename))
    if sum(part.file_size for part in parts) > MAX_BYTES:
        raise BadItem(f"it unpacks to more than the limit of {MAX_BYTES // 2**20} MB")


def is_picture_part(name: str) -> bool:
    return name.startswith(("xl/media/", "Pictures/")) and not name.endswith("/")


def elements(package: ZipFile, part: str, *names: str) -> Iterator[Element]:
    """Streams those of these names, each emptied after its turn, with no namespace in any tag."""
    if is_picture_part(part):
        raise ValueError(f"{part} is no sheet")
    with package.open(part) as file:
        for _, element in iterparse(file):
            element.tag = element.tag.rpartition("}")[2]
            if element.tag in names:
                yield element
                element.clear()


def attributes(element: Element) -> dict[str, str]:
    """Without namespaces, which differ between the strict and the usual form of XLSX."""
    return {name.rpartition("}")[2]: value for name, value in element.items()}
