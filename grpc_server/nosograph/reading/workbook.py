"""The cells of an xlsx workbook, as the text that Excel shows."""

import io
import re
import warnings
from typing import Any
from zipfile import BadZipFile, ZipFile

from nosograph.reading.archives import too_large, unpacked_limit
from nosograph.reading.document import Document

MAX_WORKBOOK_BYTES = 512 << 20
MAX_COLUMNS = 256


class NotText(str):
    """A date or an error value: what Excel makes of a code like 1-2, which cannot be undone."""


def read_sheets(document: Document) -> dict[str, list[list[str]]]:
    """The rows of each visible sheet."""
    import openpyxl

    with document.open() as stream:
        content = stream.read()
    limit = unpacked_limit(len(content), MAX_WORKBOOK_BYTES)
    try:
        with ZipFile(io.BytesIO(content)) as parts:
            if sum(part.file_size for part in parts.infolist()) > limit:
                raise too_large(document, limit)
        with warnings.catch_warnings(action="ignore"):
            workbook = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            return {s.title: _rows(s) for s in workbook.worksheets if s.sheet_state == "visible"}
    except (BadZipFile, KeyError, OSError, SyntaxError, TypeError, ValueError) as error:
        raise document.error(
            "", "this is not a whole xlsx workbook. Save it again as xlsx or CSV."
        ) from error


def _rows(sheet: Any) -> list[list[str]]:
    # Some programs declare a wrong size, which would drop rows.
    sheet.reset_dimensions()
    return [[_text(cell) for cell in row[:MAX_COLUMNS]] for row in sheet.iter_rows()]


def _text(cell: Any) -> str:
    if cell.value is None:
        return ""
    if cell.data_type in "de":
        return NotText(cell.value)
    if cell.data_type != "n":
        return str(cell.value)
    # A format such as 000 or 000.00 is how a numeric cell keeps the zeros of a code.
    if zeros := re.fullmatch(r"0+(?:\.(0+))?", cell.number_format or ""):
        decimals = len(zeros[1] or "")
        if round(cell.value, decimals) == cell.value:
            return f"{cell.value:0{len(zeros[0])}.{decimals}f}"
    if "E+" in (cell.number_format or ""):
        return NotText(f"{cell.value:.2E}")
    return str(int(cell.value)) if cell.value == int(cell.value) else f"{cell.value:.15g}"
