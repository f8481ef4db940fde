"""The characters of a DOC file, with their formatting. The structures have the names that [MS-DOC] gives them."""

import re
import struct
from bisect import bisect_right
from collections.abc import Iterator
from enum import IntEnum
from itertools import accumulate
from typing import NamedTuple

import olefile

from ingestion.errors import PasswordProtected, UnsupportedFormat
from ingestion.readers.common.formatting import PLAIN, Formatting, Run, Shift

_WORD_97, _ENCRYPTED, _SECOND_TABLE, _COMPRESSED = 0xC1, 0x100, 0x200, 1 << 30
_STSH, _CHPX, _PAPX, _FONTS, _CLX = 1, 12, 13, 15, 33  # Places in the FIB's list of structures.
_DELETED, _STRIKE, _VANISH, _DOUBLE_STRIKE = 0x0800, 0x0837, 0x083C, 0x2A53
_ISS, _ISTD, _FONT, _DATA_AT, _SYMBOL = 0x2A48, 0x4A30, 0x4A4F, 0x6A03, 0x6A09
_OPERAND_BYTES = (1, 1, 2, 4, 2, 2, None, 3)
_SEGMENT = re.compile(r"[\r\x07\x0c\x01\x13-\x15]|[^\r\x07\x0c\x01\x13-\x15]+")
_SPECIAL = str.maketrans("\x0b\x1e", "\n-", "\x03\x04\x05\x08\x1f")


class Story(IntEnum):
    """The text holds these one after another."""

    BODY, FOOTNOTES, MARGINS, UNUSED, COMMENTS, ENDNOTES, TEXT_BOXES, MARGIN_BOXES = range(8)


class Paragraph(NamedTuple):
    story: Story
    stored: str  # Hidden text included, and with "(" in the place of a symbol.
    runs: list[Run]


def paragraphs_of(file: olefile.OleFileIO) -> list[Paragraph]:
    document = _Document(file)
    ends = list(accumulate(struct.unpack_from("<7I", document.main, 0x4C)))
    paragraphs: list[Paragraph] = []
    segments: list[tuple[str, dict[int, int]]] = []
    fields: list[str | None] = []  # The instruction of each open field, until its result begins.
    for position, offset, text, changes in document.segments():
        if text in "\r\x07\x0c":
            base = document.paragraph_formatting(offset)
            runs = [document.run(*segment, base) for segment in segments]
            stored = "".join(text for text, _ in segments if text[0] not in "☐☒" or len(text) != 2)
            paragraphs.append(Paragraph(Story(bisect_right(ends, position)), stored, runs))
            segments = []
        elif text == "\x13":
            fields.append("")
        elif text in "\x14\x15":
            fields[-1:] = [None] if text == "\x14" else []
        elif text == "\x01":
            if fields and "FORMCHECKBOX" in (fields[-1] or ""):
                segments.append((document.tick_box(changes), {}))
        elif fields and fields[-1] is not None:
            fields[-1] += text
        elif not any(fields):
            segments.append((text, changes))
    return paragraphs


class _Document:
    def __init__(self, file: olefile.OleFileIO) -> None:
        self.main = file.openstream("WordDocument").read()
        version, flags = struct.unpack_from("<H6xH", self.main, 2)
        if flags & _ENCRYPTED:
            raise PasswordProtected
        if version < _WORD_97 - 1:
            raise UnsupportedFormat("This file is from Word 95 or earlier. Save it as DOCX and upload that.")
        self._table = file.openstream("1Table" if flags & _SECOND_TABLE else "0Table").read()
        self._data = file.openstream("Data").read() if file.exists("Data") else b""
        self._fonts, self._styles = list(self._font_names()), list(self._style_sheet())
        self._characters, self._paragraphs = list(self._stretches(_CHPX)), list(self._stretches(_PAPX))

    def segments(self) -> Iterator[tuple[int, int, str, dict[int, int]]]:
        """Each control character, and each stretch of like text: its position, file offset and formatting."""
        for position, start, end, width in self._pieces():
            index = bisect_right(self._characters, start, key=lambda stretch: stretch[0])
            while start < end:
                limit, properties = self._characters[index] if index < len(self._characters) else (end, b"")
                stop, changes = min(limit, end), _changes(properties)
                text = self.main[start:stop].decode("cp1252" if width == 1 else "utf-16-le", "replace")
                for found in _SEGMENT.finditer(text):
                    yield position + found.start(), start + width * found.start(), found[0], changes
                position, start, index = position + (stop - start) // width, stop, index + 1

    def paragraph_formatting(self, offset: int) -> Formatting:
        index = bisect_right(self._paragraphs, offset, key=lambda stretch: stretch[0])
        properties = self._paragraphs[index][1] if index < len(self._paragraphs) else b""
        return self._styled(PLAIN, int.from_bytes(properties[:2], "little"))

    def run(self, text: str, changes: dict[int, int], base: Formatting) -> Run:
        formatting = self._changed(self._styled(base, changes[_ISTD]) if _ISTD in changes else base, changes)
        if symbol := changes.get(_SYMBOL):
            return Run(chr(symbol >> 16) * len(text), formatting.in_font(self._font(symbol & 0xFFFF)))
        is_note_mark = text == "\x02"
        return Run(
            text.translate(_SPECIAL), formatting._replace(shift=Shift.NONE) if is_note_mark else formatting
        )

    def tick_box(self, changes: dict[int, int]) -> str:
        """From the FFData that follows a header of 68 bytes."""
        start = changes.get(_DATA_AT, 0) + 68
        bits, name_length = struct.unpack_from("<4xH4xH", self._data, start)
        state = bits >> 2 & 31
        is_ticked = self._data[start + 14 + 2 * name_length] if state == 25 else state  # 25: as by default.
        return "☒ " if is_ticked else "☐ "

    def _styled(self, formatting: Formatting, style: int) -> Formatting:
        lineage: dict[int, dict[int, int]] = {}
        while style < len(self._styles) and style not in lineage:
            lineage[style], style = self._styles[style]
        for changes in reversed(lineage.values()):
            formatting = self._changed(formatting, changes)
        return formatting

    def _changed(self, formatting: Formatting, changes: dict[int, int]) -> Formatting:
        def toggled(code: int, inherited: bool) -> bool:
            return {0: False, 1: True, 0x81: not inherited}.get(changes.get(code, 0x80), inherited)

        shift = {0: Shift.NONE, 1: Shift.RAISED, 2: Shift.LOWERED}.get(
            changes.get(_ISS, -1), formatting.shift
        )
        hidden = toggled(_VANISH, formatting.hidden) or toggled(_DELETED, False)
        struck = toggled(_STRIKE, formatting.struck) or toggled(_DOUBLE_STRIKE, False)
        formatting = Formatting(hidden, struck, shift, formatting.font)
        return formatting.in_font(self._font(changes[_FONT])) if _FONT in changes else formatting

    def _font(self, index: int) -> str:
        return self._fonts[index] if index < len(self._fonts) else ""

    def _structure(self, index: int) -> bytes:
        start, length = struct.unpack_from("<II", self.main, 0x9A + 8 * index)
        return bytes(self._table[start : start + length])

    def _pieces(self) -> Iterator[tuple[int, int, int, int]]:
        """The position in the text, the start and end in the file, and the bytes to a character."""
        clx, at = self._structure(_CLX), 0
        while clx[at] == 1:
            at += 3 + struct.unpack_from("<H", clx, at + 1)[0]
        count = struct.unpack_from("<I", clx, at + 1)[0] // 12
        positions = struct.unpack_from(f"<{count + 1}I", clx, at + 5)
        for index in range(count):
            [offset] = struct.unpack_from("<I", clx, at + 11 + 4 * count + 8 * index)
            start, width = ((offset - _COMPRESSED) // 2, 1) if offset & _COMPRESSED else (offset, 2)
            yield positions[index], start, start + width * (positions[index + 1] - positions[index]), width

    def _stretches(self, kind: int) -> Iterator[tuple[int, bytes]]:
        """Where each run or paragraph ends in the file, and its properties, from the FKP pages."""
        index = self._structure(kind)
        count = len(index) // 8
        for number in struct.unpack_from(f"<{count}I", index, 4 * count + 4) if count else ():
            first = 512 * (number & 0x3FFFFF)
            page = self.main[first : first + 512]
            runs = page[511]
            for entry, end in enumerate(struct.unpack_from(f"<{runs}I", page, 4)):
                at = 2 * page[4 * runs + 4 + entry * (1 if kind == _CHPX else 13)]
                start, length = (at + 1, page[at]) if kind == _CHPX else (at + 1 + (not page[at]), 2)
                yield end, page[start : start + length] if at else b""

    def _font_names(self) -> Iterator[str]:
        fonts, at = self._structure(_FONTS), 4
        while at < len(fonts):
            yield fonts[at + 40 : at + 1 + fonts[at]].decode("utf-16-le", "replace").partition("\0")[0]
            at += 1 + fonts[at]

    def _style_sheet(self) -> Iterator[tuple[dict[int, int], int]]:
        """What each style does to characters, and the style that it is based on."""
        sheet = self._structure(_STSH)
        header, count, fixed = struct.unpack_from("<3H", sheet)
        at = 2 + header
        for _ in range(count):
            [length] = struct.unpack_from("<H", sheet, at)
            style, at = sheet[at + 2 : at + 2 + length], at + 2 + length + length % 2
            base, kind = divmod(int.from_bytes(style[2:4], "little"), 16)
            start, properties = fixed + 4 + 2 * int.from_bytes(style[fixed : fixed + 2], "little"), b""
            for _ in range({1: 2, 2: 1}.get(kind, 0)):  # A paragraph's style has its own properties first.
                size = int.from_bytes(style[start : start + 2], "little")
                properties, start = style[start + 2 : start + 2 + size], start + 2 + size + size % 2
            yield _changes(properties), base


def _changes(properties: bytes) -> dict[int, int]:
    """Each Sprm's code, with its operand."""
    changes, at = {}, 0
    while at + 2 < len(properties):
        code = int.from_bytes(properties[at : at + 2], "little")
        size = _OPERAND_BYTES[code >> 13] or 1 + properties[at + 2]
        changes[code] = int.from_bytes(properties[at + 2 : at + 2 + size], "little")
        at += 2 + size
    return changes
