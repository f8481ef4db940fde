"""Excel 2003's XML spreadsheets, which many programs export under the name .xls."""

import datetime
from collections.abc import Iterator

from xlrd import cellname

from ingestion.readers.common.formatting import PLAIN, Formatting, Run, Shift, as_seen
from ingestion.readers.common.package import Element
from ingestion.readers.common.properties import file_properties
from ingestion.readers.sheets.number_formats import LOCAL_DATE_FORMATS, displayed, serial_day
from ingestion.readers.sheets.sheet import WIDEST_SHEET, Merge, Sheet
from ingestion.text.blocks import Reading

_NAMED_FORMATS = {
    **dict.fromkeys(("Short Date", "Medium Date", "Long Date"), LOCAL_DATE_FORMATS[14]),
    **dict.fromkeys(("Standard", "Currency"), "#,##0.00"),
    **dict.fromkeys(("Short Time", "Medium Time"), "h:mm"),
    **{"General Date": LOCAL_DATE_FORMATS[22], "Long Time": "h:mm:ss", "General Number": "General"},
    **{"Fixed": "0.00", "Percent": "0.00%", "Scientific": "0.00E+00", "Euro Currency": '"€"#,##0.00'},
    **{"Yes/No": '"Yes";"Yes";"No"', "True/False": '"True";"True";"False"', "On/Off": '"On";"On";"Off"'},
}
_SHIFTS = {"Superscript": Shift.RAISED, "Sup": Shift.RAISED, "Subscript": Shift.LOWERED, "Sub": Shift.LOWERED}

Styles = dict[str | None, tuple[str, Formatting]]  # With the number format.


def read(root: Element) -> Reading:
    stated = (root.findtext(f"DocumentProperties/{name}") for name in ("Title", "Author", "LastSaved"))
    reading, styles = Reading([], file_properties(*stated)), _styles(root)
    for source in root.iterfind("Worksheet"):
        sheet = Sheet(
            source.get("Name", ""), hidden="Hidden" in source.findtext("WorksheetOptions/Visible", "")
        )
        columns = {
            number: column.get("StyleID") for number, column in _numbered(source.iterfind("Table/Column"))
        }
        for number, row in _numbered(source.iterfind("Table/Row")):
            values: list[str] = []
            for column, cell in _numbered(row.iterfind("Cell")):
                if column > WIDEST_SHEET:
                    raise ValueError("No sheet has so many columns.")
                style = cell.get("StyleID") or row.get("StyleID") or columns.get(column)
                values += [""] * (column - 1 - len(values))
                values.append(_text(cell.find("Data"), *styles.get(style, ("General", PLAIN))))
                across, down = (int(cell.get(f"Merge{way}", 0)) for way in ("Across", "Down"))
                sheet.merges += [Merge(number, column - 1, number + down, column - 1 + across)] * bool(
                    across or down
                )
                for comment in cell.iterfind("Comment"):
                    sheet.extras.add_comment(
                        "".join(comment.itertext()), cell=cellname(number - 1, column - 1)
                    )
            sheet.add_row(number, values)
        sheet.append_to(reading)
    return reading


def _numbered(elements: Iterator[Element]) -> Iterator[tuple[int, Element]]:
    """From 1. Empty rows and cells are left out, and the next one then says where it is."""
    number = 0
    for element in elements:
        number = int(element.get("Index", number + 1))
        yield number, element
        number += int(element.get("MergeAcross") or element.get("Span") or 0)


def _styles(root: Element) -> Styles:
    styles: Styles = {}
    for style in root.iterfind("Styles/Style"):
        code, formatting = styles.get(style.get("Parent"), ("General", PLAIN))
        for font in style.iterfind("Font"):
            shift = _SHIFTS.get(font.get("VerticalAlign"), Shift.NONE)
            formatting = Formatting(False, font.get("StrikeThrough") == "1", shift).in_font(
                font.get("FontName", "")
            )
        code = style.xpath("string(NumberFormat/@Format)") or code
        styles[style.get("ID")] = _NAMED_FORMATS.get(code, code), formatting
    return styles


def _text(data: Element | None, code: str, formatting: Formatting) -> str:
    if data is None:
        return ""
    kind, text = data.get("Type"), (data.text or "").strip()
    if not text or kind not in ("Number", "DateTime", "Boolean"):
        return as_seen(_runs(data, formatting))
    if kind == "DateTime":
        day = serial_day(datetime.datetime.fromisoformat(text))
        text = displayed(day, LOCAL_DATE_FORMATS[22 if day % 1 else 14] if code == "General" else code)
    else:
        text = displayed(float(text), code) if kind == "Number" else str(text == "1").upper()
    return text if formatting == PLAIN else as_seen([Run(text, formatting)])


def _runs(element: Element, formatting: Formatting) -> Iterator[Run]:
    shift = _SHIFTS.get(element.tag, formatting.shift)
    formatting = formatting._replace(struck=formatting.struck or element.tag == "S", shift=shift)
    formatting = formatting.in_font(element.get("Face")) if element.get("Face") else formatting
    yield Run(element.text or "", formatting)
    for child in element:
        yield from _runs(child, formatting)
        yield Run(child.tail or "", formatting)
