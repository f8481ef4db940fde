"""The shapes, tables, charts and diagrams that Word, PowerPoint and Excel all draw in the same way."""

import re
from collections.abc import Iterator

from ingestion.readers.common.formatting import Formatting, Run, Shift, as_seen
from ingestion.readers.common.markers import BULLET, number_in_style
from ingestion.readers.common.outline import Cell, Outline
from ingestion.readers.common.package import Element, Package
from ingestion.readers.common.symbol_fonts import PRIVATE
from ingestion.readers.office.equations import equation_text
from ingestion.text.blocks import Kind

_NUMBER_STYLES = {
    "alphaLc": "lowerLetter",
    "alphaUc": "upperLetter",
    "romanLc": "lowerRoman",
    "romanUc": "upperRoman",
}
_MACHINE_DESCRIPTION = re.compile(
    r"automatically generated|AI-generated|^(\S+\.\w{3,4}|[A-Z]:\\.*|\w+:\S+|(Picture|Image) ?\d*)$"
)


class Drawings:
    def __init__(self, package: Package, part: str, chart_data: bool = True) -> None:
        self._package = package
        self._links = package.links(part)
        self._chart_data = chart_data

    def add(self, element: Element, outline: Outline) -> None:
        """In the file's order, which is the order in which Office reads shapes aloud."""
        if element.xpath("*/cNvPr[@hidden='1']"):
            return
        link = self._links.get(element.get("link-id") or element.get("link-dm"))
        if element.tag == "txBody":
            is_body = element.xpath("../nvSpPr/nvPr/ph[not(@type) or @type='body']")
            add_paragraphs(element, outline, bulleted=bool(is_body))
        elif element.tag == "tbl":
            outline.add_table([_table_row(row) for row in element.iterfind("tr")])
        elif element.tag == "pic":
            outline.add(description(element.xpath("string(nvPicPr/cNvPr/@descr)")))
        elif link and link.kind in ("chart", "chartEx"):
            self._add_chart(self._package.xml(link.part), outline)
        elif link and link.kind == "diagramData":
            for node in self._package.xml(link.part).iterfind("ptLst/pt/t"):
                add_paragraphs(node, outline, bulleted=True)
        else:
            for child in element:
                self.add(child, outline)

    def _add_chart(self, chart: Element, outline: Outline) -> None:
        titles = (body_text(title) or title.findtext(".//v") for title in chart.iter("title"))
        outline.add("\n".join(filter(None, titles)))
        if not self._chart_data:
            return
        # Series that share their categories share a table.
        tables: dict[tuple[tuple[int, str], ...], list[tuple[str, dict[int, str]]]] = {}
        for series in chart.iter("ser"):
            labels, values = _points(series, "cat", "xVal"), _points(series, "val", "yVal")
            categories = tuple((index, labels.get(index, "")) for index in sorted(labels | values))
            tables.setdefault(categories, []).append((series.findtext("tx//v", ""), values))
        for categories, columns in tables.items():
            rows = [["", *(name for name, _ in columns)]]
            rows += (
                [label, *(values.get(index, "") for _, values in columns)] for index, label in categories
            )
            outline.add_rows(rows, header_rows=1)


def pictures(package: Package, part: str) -> Iterator[bytes]:
    """In the order in which they are shown."""
    links = package.links(part)
    ids = package.xml(part).xpath("//blip/@link-embed | //imagedata/@link-id")
    for picture in dict.fromkeys(links[id].part for id in ids if id in links):
        yield package.read(picture)


def description(text: str) -> str:
    """A picture's alternative text, if a person wrote it."""
    return "" if _MACHINE_DESCRIPTION.search(text) else text


def body_text(element: Element) -> str:
    return "\n".join(map(_paragraph_text, element.iter("p"))).strip()


def add_paragraphs(body: Element, outline: Outline, bulleted: bool) -> None:
    counts: dict[int, int] = {}
    for paragraph in body.iterfind("p"):
        if not (text := _paragraph_text(paragraph)).strip():
            continue
        level = int(paragraph.xpath("string(pPr/@lvl)") or 0)
        numbering = paragraph.find("pPr/buAutoNum")
        deepest_kept = level - 1 if numbering is None else level
        counts = {depth: count for depth, count in counts.items() if depth <= deepest_kept}
        if numbering is not None:
            counts[level] = counts.get(level, int(numbering.get("startAt", 1)) - 1) + 1
            style = _NUMBER_STYLES.get(numbering.get("type", "")[:7], "decimal")
            outline.add(f"{number_in_style(counts[level], style)}. {text}", Kind.LIST)
        elif paragraph.xpath("pPr/buChar | pPr/buBlip") or (
            bulleted and paragraph.find("pPr/buNone") is None
        ):
            outline.add(f"{BULLET} {text}", Kind.LIST)
        else:
            outline.add(text)


def _paragraph_text(paragraph: Element) -> str:
    level = int(paragraph.xpath("string(pPr/@lvl)") or 0) + 1
    defaults = paragraph.xpath(f"../lstStyle/lvl{level}pPr/defRPr")
    runs = []
    for child in paragraph:
        if child.tag in ("r", "fld"):
            runs += _runs(child.findtext("t", ""), [*defaults, *child.iterfind("rPr")])
        else:
            runs.append(Run("\n" if child.tag == "br" else equation_text(child)))
    return as_seen(runs)


def _runs(text: str, layers: list[Element]) -> list[Run]:
    """Characters from the private use area have a font of their own."""
    settings = {name: value for layer in layers for name, value in layer.items()}
    fonts = {font.tag: font.get("typeface", "") for layer in layers for font in layer}
    shift = Shift.of(float(settings.get("baseline", "0").rstrip("%")))
    letters = Formatting(False, settings.get("strike", "noStrike") != "noStrike", shift)
    letters = letters.in_font(fonts.get("latin", ""))
    signs = letters.in_font(fonts["sym"]) if "sym" in fonts else letters
    if signs == letters:
        return [Run(text, letters)]
    return [Run(character, signs if PRIVATE.match(character) else letters) for character in text]


def _table_row(row: Element) -> list[Cell]:
    return [
        Cell(body_text(cell), int(cell.get("gridSpan", 1)), int(cell.get("rowSpan", 1)))
        for cell in row.xpath("tc[not(@hMerge='1' or @vMerge='1' or @hMerge='true' or @vMerge='true')]")
    ]


def _points(series: Element, *tags: str) -> dict[int, str]:
    from ingestion.readers.sheets.number_formats import displayed

    points: dict[int, str] = {}
    for data in series.iterchildren(*tags):
        is_numeric = bool(data.xpath("numRef | numLit"))
        code = data.findtext(".//formatCode", "General")
        for point in data.iter("pt"):
            index, text = int(point.get("idx")), point.findtext("v", "")
            if is_numeric and re.fullmatch(r"-?\d*\.?\d+([eE][-+]?\d+)?", text):
                text = displayed(float(text), point.get("formatCode", code))
            points[index] = f"{text} {points.get(index, '')}".strip()  # Categories can have several levels.
    return points
