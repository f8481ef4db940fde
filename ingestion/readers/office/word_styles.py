"""What Word's styles make of text: a heading, code, a clause with its number, or something struck out."""

import re
from collections.abc import Iterator

from ingestion.readers.common.formatting import PLAIN, SHIFTS, Formatting, Shift
from ingestion.readers.common.markers import BULLET, number_in_style
from ingestion.readers.common.package import Element, Package

_LEVELS = 9
_LEAST_SHIFT = 5  # Half points. Converted PDFs nudge whole lines by less.
_CODE_STYLE = re.compile(r"(source )?code( block)?|html preformatted")


def value(element: Element | None, path: str, default: str = "") -> str:
    found = None if element is None else element.find(path)
    return default if found is None else str(found.get("val", "1"))


def is_on(element: Element | None, path: str) -> bool:
    return value(element, path, "0") not in ("0", "false", "off")


class Styles:
    def __init__(self, package: Package, main: str) -> None:
        self._styles = {
            each.get("styleId"): each for each in package.linked_elements(main, "styles", "style")
        }
        lists = package.linked_elements(main, "numbering", "numbering")
        self._lists = {each.get("numId"): each for root in lists for each in root.iterfind("num")}
        self._schemes = {
            each.get("abstractNumId"): each for root in lists for each in root.iterfind("abstractNum")
        }
        self._counts: dict[Element, dict[int, int]] = {}  # Lists that share a scheme count on together.
        self._started: set[tuple[str, int]] = set()
        self._by_style: dict[tuple[str, str], Formatting] = {}

    def formatting(self, properties: Element | None, paragraph: Element) -> Formatting:
        """Of a run, or of the mark that ends a paragraph."""
        names = value(properties, "rStyle"), value(paragraph, "pPr/pStyle")
        if names not in self._by_style:
            own, around = (_formatted(PLAIN, self._run_properties(name)) for name in names)
            both = _formatted(around, self._run_properties(names[0]))
            # In a character style, these two switch over what the paragraph's style says.
            toggled = both._replace(hidden=own.hidden != around.hidden, struck=own.struck != around.struck)
            self._by_style[names] = toggled
        return (
            self._by_style[names] if properties is None else _formatted(self._by_style[names], [properties])
        )

    def heading_level(self, paragraph: Element) -> int:
        """From 1, or 0 for body text."""
        for source in self._lineage(paragraph):
            name = value(source, "name").lower()
            if named := re.fullmatch(r"heading ([1-9])|title", name):
                return int(named[1] or 1)
            if level := value(source, "pPr/outlineLvl"):
                return int(level) + 1 if int(level) < _LEVELS else 0
        return 0

    def is_code(self, paragraph: Element) -> bool:
        return any(_CODE_STYLE.fullmatch(value(each, "name").lower()) for each in self._lineage(paragraph))

    def next_marker(self, paragraph: Element) -> str:
        """The bullet or number that Word shows. Call it once for each paragraph, in order."""
        list_id = self._inherited(paragraph, "pPr/numPr/numId")
        scheme = self._scheme(list_id)
        if scheme is None:
            return ""
        depth = self._depth(paragraph, scheme)
        level = self._level(list_id, scheme, depth)
        counts = self._count(list_id, scheme, depth)
        if value(level, "numFmt") == "bullet":
            return BULLET

        def number(reference: re.Match[str]) -> str:
            index = int(reference[1]) - 1
            style = value(self._level(list_id, scheme, index), "numFmt")
            return number_in_style(counts.get(index, 1), "decimal" if is_on(level, "isLgl") else style)

        return re.sub(r"%([1-9])", number, value(level, "lvlText"))

    def _count(self, list_id: str, scheme: Element, depth: int) -> dict[int, int]:
        counts = self._counts.setdefault(scheme, {})
        for index in range(depth + 1):
            start = int(value(self._level(list_id, scheme, index), "start", "0"))
            restart = value(self._lists[list_id], f"lvlOverride[@ilvl='{index}']/startOverride")
            if restart and ((list_id, index) not in self._started or index not in counts):
                counts[index] = int(restart)
            elif index not in counts:
                counts[index] = start
            elif index == depth:
                counts[index] += 1
            self._started.add((list_id, index))
        for index in [index for index in counts if index > depth]:
            if depth < int(value(self._level(list_id, scheme, index), "lvlRestart", str(_LEVELS))):
                del counts[index]
        return counts

    def _scheme(self, list_id: str) -> Element | None:
        scheme = self._schemes.get(value(self._lists.get(list_id), "abstractNumId"))
        if style := value(scheme, "numStyleLink"):
            list_id = value(self._styles.get(style), "pPr/numPr/numId")
            return self._schemes.get(value(self._lists.get(list_id), "abstractNumId"))
        return scheme

    def _depth(self, paragraph: Element, scheme: Element) -> int:
        for source in self._lineage(paragraph):
            if depth := value(source, "pPr/numPr/ilvl"):
                return min(max(int(depth), 0), _LEVELS - 1)
            if linked := scheme.xpath("lvl[pStyle/@val=$style]/@ilvl", style=source.get("styleId", "")):
                return min(int(linked[0]), _LEVELS - 1)
        return 0

    def _level(self, list_id: str, scheme: Element, depth: int) -> Element | None:
        own = self._lists[list_id].find(f"lvlOverride[@ilvl='{depth}']/lvl")
        return scheme.find(f"lvl[@ilvl='{depth}']") if own is None else own

    def _inherited(self, paragraph: Element, path: str) -> str:
        return next(filter(None, (value(source, path) for source in self._lineage(paragraph))), "")

    def _lineage(self, paragraph: Element) -> Iterator[Element]:
        """The paragraph, its style, and the styles that this is based on."""
        yield paragraph
        yield from self._bases(value(paragraph, "pPr/pStyle"))

    def _run_properties(self, name: str) -> list[Element]:
        return [each for style in self._bases(name) for each in style.iterfind("rPr")][::-1]

    def _bases(self, name: str) -> Iterator[Element]:
        seen = set()
        while name in self._styles and name not in seen:
            seen.add(name)
            yield self._styles[name]
            name = value(self._styles[name], "basedOn")


def _formatted(formatting: Formatting, layers: list[Element]) -> Formatting:
    """Later layers of run properties overrule earlier ones."""
    for layer in layers:
        for setting in layer:
            if setting.tag == "vanish":
                formatting = formatting._replace(hidden=is_on(setting, "."))
            elif setting.tag in ("strike", "dstrike"):
                formatting = formatting._replace(struck=is_on(layer, "strike") or is_on(layer, "dstrike"))
            elif setting.tag == "vertAlign" and not _offset(layer):
                formatting = formatting._replace(shift=SHIFTS.get(setting.get("val"), Shift.NONE))
            elif setting.tag == "position" and _offset(layer):
                formatting = formatting._replace(shift=Shift.of(_offset(layer)))
            elif setting.tag == "rFonts" and (font := setting.get("ascii") or setting.get("asciiTheme")):
                formatting = formatting.in_font(font)
    return formatting


def _offset(layer: Element) -> int:
    offset = value(layer, "position")
    return int(offset) if re.fullmatch(r"-?\d+", offset) and abs(int(offset)) >= _LEAST_SHIFT else 0
