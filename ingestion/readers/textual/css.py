"""How a page's tags and style sheets format its text, as far as that changes what it says."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

import cssselect2
import tinycss2

from ingestion.readers.common.formatting import PLAIN, Formatting, Shift
from ingestion.readers.common.package import Element

_HIDING = {"display": "none", "visibility": "hidden|collapse", "mso-hide": "all", "font-size": r"0[a-z]*"}
_PROPERTIES = {*_HIDING, "text-decoration", "text-decoration-line", "vertical-align", "font-family"}
_SHIFTS = {"sup": Shift.RAISED, "super": Shift.RAISED, "sub": Shift.LOWERED}
_OTHER_MEDIA = re.compile(r"print|speech|max-(device-)?width|prefers-|not\b")
_NAME_IN_SELECTOR = re.compile(r"[.#]([\w-]+)")
_FOLDED = re.compile(r"collaps|accordion|tab-?(pane|content)|slide")

Declarations = dict[str, tuple[bool, str]]  # Whether it is !important, and the value.


def formatting_of(root: Element, sheets: Iterable[str]) -> dict[Element, Formatting]:
    """For each element that is not plain, with what it inherits."""
    rules = _Rules(root, [*sheets, *_own_sheets(root)])
    found: dict[Element, Formatting] = {}
    for element in root.iter():
        formatting = found.get(element.getparent(), PLAIN)
        if element.attrib or element in rules.matched or element.tag in ("sup", "sub", "s", "del", "strike"):
            formatting = _formatting(element, rules, formatting)
        if formatting != PLAIN:
            found[element] = formatting
    return found


def _formatting(element: Element, rules: "_Rules", inherited: Formatting) -> Formatting:
    style = rules.style(element)
    font = style.get("font-family") or element.get("face")
    decoration = style.get("text-decoration-line") or style.get("text-decoration")
    is_struck = "line-through" in decoration if decoration else element.tag in ("s", "del", "strike")
    shift = _SHIFTS.get(element.tag) or _SHIFTS.get(style.get("vertical-align", ""), inherited.shift)
    if len(element):  # Layouts use it to close the gaps between children, which set their own size.
        style.pop("font-size", None)
    hides = any(re.fullmatch(value, style.get(name, "")) for name, value in _HIDING.items())
    is_hidden = inherited.hidden or (hides and not rules.can_show(element))
    formatting = Formatting(is_hidden, inherited.struck or is_struck, shift, inherited.font)
    return formatting.in_font(font.partition(",")[0]) if font else formatting


class _Rules:
    def __init__(self, root: Element, sheets: list[str]) -> None:
        self.matched: dict[Element, list[Declarations]] = {}  # The weakest first.
        hidden_names: set[str] = set()
        shown_names: set[str] = set()
        self._controlled = set(" ".join(root.xpath("//@aria-controls")).split())
        matcher, is_used = cssselect2.Matcher(), False
        for selectors, declarations in (rule for sheet in sheets for rule in _rules(sheet)):
            if "display" in declarations:
                targets = " ".join(
                    word for selector in selectors.split(",") for word in selector.split()[-1:]
                )
                names = hidden_names if declarations["display"][1] == "none" else shown_names
                names.update(_NAME_IN_SELECTOR.findall(targets))
            with suppress(cssselect2.SelectorError):  # Browsers, too, skip a rule that they do not know.
                for compiled in cssselect2.compile_selector_list(selectors):
                    matcher.add_selector(compiled, declarations)
                    is_used = True
        self._toggled = hidden_names & shown_names  # One rule hides them, and another shows them.
        for wrapper in cssselect2.ElementWrapper.from_html_root(root).iter_subtree() if is_used else ():
            if matches := [payload for _, _, pseudo, payload in matcher.match(wrapper) if not pseudo]:
                self.matched[wrapper.etree_element] = matches

    def style(self, element: Element) -> dict[str, str]:
        layers = [*self.matched.get(element, ()), _declarations(element.get("style", ""))]
        by_weight = sorted((item for layer in layers for item in layer.items()), key=lambda item: item[1][0])
        return {name: value for name, (_, value) in by_weight}

    def can_show(self, element: Element) -> bool:
        """A script or a click opens a tab, or the answer in a list of questions."""
        names = {*element.get("class", "").split(), element.get("id")}
        return bool(
            element.tag in ("html", "body")
            or element.get("role") == "tabpanel"
            or element.get("id") in self._controlled
            or _FOLDED.search(element.get("class", ""))
            or (names & self._toggled and "display" not in element.get("style", ""))
        )


def _own_sheets(root: Element) -> list[str]:
    return [each.text or "" for each in root.iter("style") if not _OTHER_MEDIA.search(each.get("media", ""))]


def _rules(sheet: Any) -> Iterator[tuple[str, Declarations]]:
    """Those that apply on a wide screen."""
    for rule in tinycss2.parse_stylesheet(sheet, skip_comments=True, skip_whitespace=True):
        if rule.type == "qualified-rule" and (declarations := _declarations(rule.content)):
            yield tinycss2.serialize(rule.prelude), declarations
        elif rule.type == "at-rule" and rule.lower_at_keyword in ("media", "layer") and rule.content:
            yield from () if _OTHER_MEDIA.search(tinycss2.serialize(rule.prelude)) else _rules(rule.content)


def _declarations(source: Any) -> Declarations:
    return {
        each.lower_name: (each.important, tinycss2.serialize(each.value).strip().lower())
        for each in (tinycss2.parse_blocks_contents(source) if source else ())
        if each.type == "declaration" and each.lower_name in _PROPERTIES
    }
