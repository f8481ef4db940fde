"""What OpenDocument's styles make of text."""

import re

from ingestion.readers.common.formatting import PLAIN, Formatting, Shift
from ingestion.readers.common.package import Element

_SHIFTS = {"super": Shift.RAISED, "sub": Shift.LOWERED}
_LEAST_SHIFT = 8  # Percent of the font's height.


class TextStyles:
    def __init__(self, *roots: Element) -> None:
        self._styles: dict[str, Element] = {}
        self._fonts: dict[str, str] = {}
        self._known: dict[tuple[str | None, Formatting], Formatting] = {}
        for root in roots:
            self.add(root)

    def add(self, root: Element) -> None:
        self._styles |= {each.get("name"): each for each in root.iter("style")}
        self._fonts |= {each.get("name"): each.get("font-family", "") for each in root.iter("font-face")}

    def lineage(self, name: str | None) -> list[str]:
        """The style's name, and those of the styles that it is based on."""
        names: list[str] = []
        while name and name not in names:
            names.append(name)
            name = self._styles[name].get("parent-style-name") if name in self._styles else None
        return names

    def around(self, paragraph: Element) -> Formatting:
        """What a paragraph takes from the cell or the shape that it stands in."""
        holder = next(
            paragraph.iterancestors("table-cell", "frame", "custom-shape", "note", "annotation"), None
        )
        return PLAIN if holder is None else self.applied(holder.get("style-name"), PLAIN)

    def applied(self, name: str | None, formatting: Formatting) -> Formatting:
        if (key := (name, formatting)) not in self._known:
            styles = [self._styles[each] for each in reversed(self.lineage(name)) if each in self._styles]
            for settings in (each for style in styles for each in style.iterfind("text-properties")):
                formatting = self._overruled(formatting, settings)
            self._known[key] = formatting
        return self._known[key]

    def _overruled(self, formatting: Formatting, settings: Element) -> Formatting:
        if display := settings.get("display"):
            formatting = formatting._replace(hidden=display == "none")
        if line := {settings.get(f"text-line-through-{each}") for each in ("style", "type")} - {None}:
            formatting = formatting._replace(struck="none" not in line)
        if position := re.match(r"super|sub|-?\d+", settings.get("text-position", "")):
            formatting = formatting._replace(shift=_shift(position[0]))
        if font := settings.get("font-name") or settings.get("font-family"):
            formatting = formatting.in_font(self._fonts.get(font) or font)
        return formatting


def _shift(position: str) -> Shift:
    return _SHIFTS.get(position) or Shift.of(int(position) if abs(int(position)) >= _LEAST_SHIFT else 0)
