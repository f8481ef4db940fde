"""Excel 97-2003 workbooks."""

import io
from itertools import pairwise
from pathlib import Path

import xlrd

from ingestion.errors import PasswordProtected
from ingestion.readers.common.formatting import PLAIN, Formatting, Run, Shift, as_seen
from ingestion.readers.common.properties import file_properties
from ingestion.readers.sheets.number_formats import LOCAL_DATE_FORMATS, displayed
from ingestion.readers.sheets.sheet import Merge, Sheet
from ingestion.text.blocks import Reading


def read(path: Path) -> Reading:
    try:
        # xlrd prints its remarks to standard output unless it is given a log.
        book = xlrd.open_workbook(path, formatting_info=True, ragged_rows=True, logfile=io.StringIO())
    except xlrd.XLRDError as error:
        if "encrypted" in str(error):  # It has no class of its own for this.
            raise PasswordProtected from error
        raise
    reading = Reading([], file_properties(None, book.user_name, None))
    for source in book.sheets():
        _sheet(source).append_to(reading)
    return reading


def _sheet(source: xlrd.sheet.Sheet) -> Sheet:
    sheet = Sheet(source.name, hidden=bool(source.visibility))
    for number, cells in enumerate(source.get_rows(), 1):
        sheet.add_row(
            number, [_as_seen(cell, source, (number - 1, column)) for column, cell in enumerate(cells)]
        )
    sheet.merges = [Merge(top + 1, left, end, right - 1) for top, end, left, right in source.merged_cells]
    for (row, column), note in source.cell_note_map.items():
        sheet.extras.add_comment(note.text, note.author, xlrd.cellname(row, column))
    return sheet


def _as_seen(cell: xlrd.sheet.Cell, source: xlrd.sheet.Sheet, at: tuple[int, int]) -> str:
    book = source.book
    text = _displayed(cell, book)
    if not text:
        return text
    changes = [(0, book.xf_list[cell.xf_index].font_index), *source.rich_text_runlist_map.get(at, ())]
    runs = [
        Run(text[start:end], _formatting(book.font_list[font]))
        for (start, font), (end, _) in pairwise([*changes, (len(text), 0)])
    ]
    return text if all(run.formatting == PLAIN for run in runs) else as_seen(runs)


def _formatting(font: xlrd.formatting.Font) -> Formatting:
    shift = {1: Shift.RAISED, 2: Shift.LOWERED}.get(font.escapement, Shift.NONE)
    return Formatting(struck=bool(font.struck_out), shift=shift).in_font(font.name)


def _displayed(cell: xlrd.sheet.Cell, book: xlrd.Book) -> str:
    if cell.ctype in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
        key = book.xf_list[cell.xf_index].format_key
        code = LOCAL_DATE_FORMATS.get(key) or book.format_map[key].format_str or "General"
        return displayed(cell.value, code, bool(book.datemode))
    if cell.ctype == xlrd.XL_CELL_BOOLEAN:
        return "TRUE" if cell.value else "FALSE"
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return str(xlrd.error_text_from_code.get(cell.value, "#N/A"))
    return str(cell.value)
