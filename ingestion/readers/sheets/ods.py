"""OpenDocument spreadsheets, streamed row by row. They store each cell's text as it is displayed."""

import datetime
from contextlib import suppress
from copy import deepcopy
from pathlib import Path

from xlrd import cellname

from ingestion.readers.common.formatting import PLAIN
from ingestion.readers.common.package import Element, Package, without_namespaces
from ingestion.readers.members import Members
from ingestion.readers.office.opendocument import Walker, open_properties, shared_styles
from ingestion.readers.sheets.number_formats import with_raw
from ingestion.readers.sheets.sheet import WIDEST_SHEET, Merge, Sheet
from ingestion.text.blocks import Raw, Reading
from ingestion.text.sentences import CAVEAT

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
_READ_TAGS = ("font-face-decls", "automatic-styles", "table-column", "table-row", "table")
_STORED_VALUES = [_OFFICE + name for name in ("value", "date-value", "boolean-value", "string-value")]


def read(path: Path, members: Members) -> Reading:
    with Package(path) as package:
        reading, walker = Reading([], open_properties(package)), Walker(package, shared_styles(package))
        sheet, number, hiding_styles = Sheet(), 1, set()
        columns: list[str | None] = []  # The style of each column's cells.
        for element in package.stream("content.xml", *_READ_TAGS):
            if element.tag == f"{_TABLE}table-row":
                repeats = int(element.get(f"{_TABLE}number-rows-repeated", 1))
                values = _values(element, number, sheet, walker, columns)
                for offset in range(repeats if any(values) else 0):
                    sheet.add_row(number + offset, values)
                number += repeats
            elif element.tag == f"{_TABLE}table":
                sheet.name = element.get(f"{_TABLE}name", "")
                sheet.hidden = element.get(f"{_TABLE}style-name") in hiding_styles
                for shapes in element.iterfind(f"{_TABLE}shapes"):
                    sheet.extras.extend(walker.outline(without_namespaces(shapes)))
                sheet.append_to(reading)
                sheet, number, columns = Sheet(), 1, []
            elif element.tag == f"{_TABLE}table-column":
                repeats = min(
                    int(element.get(f"{_TABLE}number-columns-repeated", 1)), WIDEST_SHEET - len(columns)
                )
                columns += [element.get(f"{_TABLE}default-cell-style-name")] * repeats
            else:
                styles = without_namespaces(deepcopy(element))
                walker.styles.add(styles)
                hiding_styles.update(styles.xpath("style[table-properties/@display='false']/@name"))
        members.add_pictures(reading, reading.blocks, map(package.read, package.parts_in("Pictures/")))
    return reading


def _values(row: Element, number: int, sheet: Sheet, walker: Walker, styles: list[str | None]) -> list[str]:
    values: list[str] = []
    column = 0
    for cell in row:
        repeats = int(cell.get(f"{_TABLE}number-columns-repeated", 1))
        if len(cell) and not cell.get(f"{_TABLE}style-name"):
            by_column = styles[column] if column < len(styles) else None
            cell.set(f"{_TABLE}style-name", row.get(f"{_TABLE}default-cell-style-name") or by_column or "")
        if cell.tag == f"{_TABLE}table-cell" and (text := _text(cell, number, column, sheet, walker).strip()):
            if column + repeats > WIDEST_SHEET:
                raise ValueError("No sheet has so many columns.")
            values += [""] * (column - len(values)) + [
                with_raw(text, None if CAVEAT.match(text) else _raw(cell))
            ] * repeats
            right = column + int(cell.get(f"{_TABLE}number-columns-spanned", 1)) - 1
            bottom = number + int(cell.get(f"{_TABLE}number-rows-spanned", 1)) - 1
            if (bottom, right) != (number, column):
                sheet.merges.append(Merge(number, column, bottom, right))
        column += repeats
    return values


def _raw(cell: Element) -> Raw | None:
    with suppress(ValueError):
        if day := cell.get(f"{_OFFICE}date-value"):
            return datetime.date.fromisoformat(day[:10])
        percent = cell.get(f"{_OFFICE}value-type") == "percentage"
        return float(f"{float(cell.get(f'{_OFFICE}value', '')) * 100**percent:.15g}")
    return None


def _text(cell: Element, number: int, column: int, sheet: Sheet, walker: Walker) -> str:
    if not len(cell):
        return next(filter(None, map(cell.get, _STORED_VALUES)), "")
    if (
        len(cell) == 1
        and not len(cell[0])
        and walker.styles.applied(cell.get(f"{_TABLE}style-name"), PLAIN) == PLAIN
    ):
        return cell[0].text or ""
    for note in without_namespaces(cell).findall("annotation"):
        sheet.extras.add_comment(walker.outline(note).text(), cell=cellname(number - 1, column))
        cell.remove(note)
    return walker.outline(cell).text()
