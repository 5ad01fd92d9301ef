"""Tells the kinds of workbook apart by content, and loads only the reader that is needed."""

import io
from zipfile import ZipFile

from artjury.sources.sheets.package import check_unpacked
from artjury.sources.sheets.sheet import Sheet
from artjury_contracts.failures import BadItem, describe

_ZIP = b"PK\x03\x04"
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _COMPOUND_FILE))


def workbook_sheets(data: bytes) -> list[Sheet]:
    try:
        return _sheets(data)
    except (BadItem, MemoryError):
        raise
    except Exception as error:  # The ZIP, XML and XLS layers each have their own.
        raise BadItem(
            "it is damaged, has a password, or is no XLSX, XLS or ODS workbook: "
            f"save it again as XLSX or CSV UTF-8 ({describe(error)[:100]})"
        ) from None


def _sheets(data: bytes) -> list[Sheet]:
    if data.startswith(_COMPOUND_FILE):
        from artjury.sources.sheets.xls import xls_sheets

        return xls_sheets(data)
    with ZipFile(io.BytesIO(data)) as package:
        check_unpacked(package)
        if "content.xml" in package.namelist():
            from artjury.sources.sheets.ods import ods_sheets

            return ods_sheets(package)
        from artjury.sources.sheets.xlsx import xlsx_sheets

        return xlsx_sheets(package)
