"""Excel workbooks, streamed row by row. openpyxl gives merged cells only with a whole sheet in memory."""

import datetime
import re
import tempfile
from functools import cache
from pathlib import Path

from ingestion.readers.common.formatting import PLAIN, SHIFTS, Formatting, Run, Shift, as_seen
from ingestion.readers.common.package import Element, Package
from ingestion.readers.members import Members
from ingestion.readers.office.drawings import Drawings, pictures
from ingestion.readers.sheets.number_formats import BUILT_IN_FORMATS, displayed, serial_day
from ingestion.readers.sheets.sheet import Merge, Sheet
from ingestion.text.blocks import Place, Reading, SheetValue

MAX_CALCULATED_BYTES = 30 * 2**20  # Of the sheets' XML: calculating holds the whole workbook in memory.
_ESCAPED_CHARACTER = re.compile(r"_x(00[0-9A-Fa-f]{2})_")
_SUM_OF_A_COLUMN = re.compile(
    r"(?:(?:SUM|AVERAGE|MEDIAN|MIN|MAX|COUNTA?)\(|SUBTOTAL\(\d+,)(?P<column>[A-Z]+)\d+:(?P=column)\d+\)"
)
_MERGED_RANGE = re.compile(r"([A-Z]+)(\d+):([A-Z]+)(\d+)")

_Text = str | list[tuple[str, Formatting | None]]  # Rich text. None stands for the cell's own font.


def read(path: Path, members: Members) -> Reading:
    """A workbook that a script wrote has formulas but no results, until something calculates them."""
    reading, workbook = _read(path, members)
    if workbook.uncalculated and workbook.sheet_bytes <= MAX_CALCULATED_BYTES:
        with tempfile.TemporaryDirectory() as folder:
            if _calculate(path, calculated := Path(folder, "calculated.xlsx")):
                reading, workbook = _read(calculated, members, is_calculated=True)
                reading.notes.append("Formulas that had no saved result were calculated.")
    if workbook.uncalculated:
        reading.warnings.append(
            f"Formulas without a saved result are shown as formulas: {workbook.uncalculated:,}. "
            "Open the file in a spreadsheet program, save it and upload it again."
        )
    return reading


def _calculate(path: Path, target: Path) -> bool:
    import formualizer

    try:
        result = formualizer.recalculate_xlsx_file(str(path), output=str(target))
    except Exception:  # A third-party edge. It refuses a workbook that uses what it does not support.
        return False
    return not result["summary"].get("unknown_functions")


def _read(path: Path, members: Members, is_calculated: bool = False) -> tuple[Reading, "_Workbook"]:
    with Package(path) as package:
        workbook = _Workbook(package, is_calculated)
        reading = Reading([], package.office_properties())
        for entry in workbook.sheets:
            part = package.links(workbook.part)[entry.get("link-id")].part
            sheet = Sheet(entry.get("name"), hidden=entry.get("state", "visible") != "visible")
            start = len(reading.blocks)
            if not sheet.hidden:
                workbook.fill(sheet, part)
            sheet.append_to(reading)
            if not sheet.hidden:
                scans = (scan for each in package.linked(part, "drawing") for scan in pictures(package, each))
                members.add_pictures(reading, reading.blocks[start:], scans, Place(sheet=sheet.name))
    return reading, workbook


class _Workbook:
    def __init__(self, package: Package, is_calculated: bool) -> None:
        self._package = package
        self.part = package.main_part()
        root = package.xml(self.part)
        self.sheets = root.xpath("sheets/sheet[@link-id != '']")
        self.sheet_bytes = sum(map(package.size, package.linked(self.part, "worksheet")))
        self.uncalculated = 0
        self._date1904 = root.xpath("string(workbookPr/@date1904)") in ("1", "true")
        # XlsxWriter stores 0 for every formula, and asks Excel to calculate them all on opening.
        asks_to_calculate = root.xpath("string(calcPr/@fullCalcOnLoad)") in ("1", "true")
        self._has_dummy_results = asks_to_calculate and not is_calculated
        self._formats = self._number_formats()
        self._fonts = self._special_fonts()
        self._strings = [
            _string(item)
            for part in package.linked(self.part, "sharedStrings")
            for item in package.stream(part, "si")
        ]

    def fill(self, sheet: Sheet, part: str) -> None:
        number = 0
        for element in self._package.stream(part, "row", "mergeCell"):
            if element.tag.endswith("row"):
                number = int(element.get("r") or number + 1)
                sheet.add_row(number, self._values(element))
            elif corners := _MERGED_RANGE.fullmatch(element.get("ref", "")):
                left, top, right, bottom = corners.groups()
                sheet.merges.append(Merge(int(top), _column(left), int(bottom), _column(right)))
        self._add_comments(sheet, part)
        for drawing in self._package.linked(part, "drawing"):
            # A chart's data is on the sheets already.
            Drawings(self._package, drawing, chart_data=False).add(self._package.xml(drawing), sheet.extras)

    def _number_formats(self) -> dict[str, str]:
        """By the number of a cell's style."""
        for styles in self._package.linked_elements(self.part, "styles", "styleSheet"):
            own = {int(each.get("numFmtId")): each.get("formatCode") for each in styles.iterfind("numFmts/*")}
            codes = BUILT_IN_FORMATS | own
            return {
                str(index): codes.get(int(style.get("numFmtId", 0)), "General")
                for index, style in enumerate(styles.iterfind("cellXfs/xf"))
            }
        return {}

    def _special_fonts(self) -> dict[str, Formatting]:
        """Those that change what a cell says, by the number of its style."""
        for styles in self._package.linked_elements(self.part, "styles", "styleSheet"):
            fonts = {
                str(index): _formatting(font) for index, font in enumerate(styles.iterfind("fonts/font"))
            }
            used = enumerate(fonts.get(style.get("fontId"), PLAIN) for style in styles.iterfind("cellXfs/xf"))
            return {str(index): formatting for index, formatting in used if formatting != PLAIN}
        return {}

    def _values(self, row: Element) -> list[str]:
        values: list[str] = []
        column = -1
        for cell in row:
            reference = cell.get("r")
            column = _column(reference.rstrip("0123456789")) if reference else column + 1
            if len(cell):
                if column >= len(values):
                    values += [""] * (column + 1 - len(values))
                values[column] = self._displayed(cell)
                if len(cell) > 1 and _sums_its_column(cell):
                    values[column] = _as_sum(values[column])
        return values

    def _displayed(self, cell: Element) -> str:
        content, font = self._content(cell), self._fonts.get(cell.get("s", "0")) if self._fonts else None
        if isinstance(content, str):
            return as_seen([Run(str(content), font)]) if font else content
        return as_seen(Run(text, own or font or PLAIN) for text, own in content)

    def _content(self, cell: Element) -> _Text:
        kind, stored = cell.get("t"), cell[-1]
        if kind == "inlineStr" and stored.tag.endswith("is"):
            return _string(stored)
        value = (stored.text or "") if stored.tag[-1] == "v" else cell.findtext("{*}v")
        is_missing = (
            value is None or (not value and kind != "str") or (value == "0" and self._has_dummy_results)
        )
        if is_missing and (formula := cell.findtext("{*}f")) is not None:
            self.uncalculated += 1
            return f"={formula}"
        if not value:
            return ""
        if kind == "s":
            return self._strings[int(value)]
        if kind == "b":
            return "TRUE" if value in ("1", "true") else "FALSE"
        code = self._formats.get(cell.get("s", "0"), "General")
        try:
            if kind == "d":
                return displayed(serial_day(datetime.datetime.fromisoformat(value)), code)
            return value if kind in ("str", "e") else displayed(float(value), code, self._date1904)
        except ValueError:  # Some exports mark text as a number.
            return str(value)

    def _add_comments(self, sheet: Sheet, part: str) -> None:
        package = self._package
        threaded = package.linked_elements(part, "threadedComment", "threadedComment")
        for comment in threaded:
            sheet.extras.add_comment(comment.findtext("text", ""), cell=comment.get("ref", ""))
        # Excel stores a thread once more as a plain comment, for its older versions.
        copies = {comment.get("ref") for comment in threaded}
        for comment in package.linked_elements(part, "comments", "comment"):
            if comment.get("ref") not in copies:
                sheet.extras.add_comment("".join(comment.xpath(".//t/text()")), cell=comment.get("ref", ""))


def _sums_its_column(cell: Element) -> bool:
    found = _SUM_OF_A_COLUMN.fullmatch(cell.findtext("{*}f", "").replace("$", ""))
    return bool(found and found["column"] == cell.get("r", "").rstrip("0123456789"))


def _as_sum(text: str) -> SheetValue:
    value = SheetValue(text)
    value.raw, value.is_sum = getattr(text, "raw", None), True
    return value


def _string(item: Element) -> _Text:
    """Less the phonetic readings of Japanese text."""
    if len(item) == 1 and item[0].tag[-1] == "t":
        return _unescaped(item[0].text or "")
    runs = ((text, text.getparent()) for text in item.iter("{*}t"))
    fonts = ((text, run.find("{*}rPr")) for text, run in runs if not run.tag.endswith("rPh"))
    return [
        (_unescaped(text.text or ""), None if font is None else _formatting(font)) for text, font in fonts
    ]


def _formatting(font: Element) -> Formatting:
    settings = {each.tag.rpartition("}")[2]: each.get("val", "1") for each in font}
    shift = SHIFTS.get(settings.get("vertAlign", ""), Shift.NONE)
    formatting = Formatting(struck=settings.get("strike") in ("1", "true"), shift=shift)
    return formatting.in_font(settings.get("name") or settings.get("rFont", ""))


def _unescaped(text: str) -> str:
    return _ESCAPED_CHARACTER.sub(lambda match: chr(int(match[1], 16)), text) if "_x" in text else text


@cache
def _column(letters: str) -> int:
    if len(letters) > 3:
        raise ValueError(f"No sheet has a column {letters}.")
    return sum((ord(letter) - ord("@")) * 26**power for power, letter in enumerate(letters[::-1])) - 1
