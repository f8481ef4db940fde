"""Rich Text.

anydoc reads hidden and deleted text as if it were there, and 10³ as 103. So it gets a copy of the file
in which the characters themselves are those that the eye sees.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ingestion.readers.common.formatting import PLAIN, Formatting, Shift, characters
from ingestion.readers.legacy.converted import Converted
from ingestion.readers.members import Members
from ingestion.text.blocks import Reading

_TOKEN = re.compile(
    r"\\(?P<word>[a-zA-Z]+)(?P<number>-?\d+)? ?|\\'(?P<code>[\da-fA-F]{2})|\\.|[{}\r\n]|(?P<text>[^\\{}\r\n]+)",
    re.DOTALL,
)
_FONT = re.compile(r"\\f(\d+)(?:\\[a-z]+-?\d* ?|\{\\\*[^{}]*\}|\s)*+([^\\{};]+)(?:\{\\\*[^{}]*\})?;")
# Word writes an inserted symbol, and a check box, as a field without a result.
_SYMBOL_FIELD = re.compile(
    r'\{\\field\{\\\*\\fldinst SYMBOL (\d+) \\\\f "([^"]+)"[^{}]*\}\{\\fldrslt[^{}]*\}\}'
)
_TICK_BOX = re.compile(r"\{\\field(?=(?:(?!\\field\b).){0,1500}?\\fftype1((?:\s*\\ff[a-z]+\d*)*))", re.DOTALL)
# anydoc tells a heading by its level, which LibreOffice leaves out.
_HEADING_STYLE = re.compile(r"(\{\\s\d+)(\\[^;{}]{0,600}?heading ([1-9]);)", re.IGNORECASE)
_COMMENT = re.compile(r"\{\\\*\\annotation\b")
_NOT_TEXT = ("fonttbl", "stylesheet", "info", "pict", "fldinst", "objdata", "listtext", "leveltext", "sp")
_SHIFTS = {"super": Shift.RAISED, "sub": Shift.LOWERED, "nosupersub": Shift.NONE}


class _Group(NamedTuple):
    formatting: Formatting = PLAIN
    deleted: bool = False
    is_text: bool = True
    fallback: int = 1  # How many characters follow a Unicode one, for programs that do not know it.


def read(path: Path, members: Members) -> Reading:
    return converted(path.read_bytes()).reading(members)


def converted(data: bytes) -> Converted:
    source = _COMMENT.sub(r"{\\footnote Comment: ", data.decode("latin-1"))
    source = _SYMBOL_FIELD.sub(
        lambda field: _escaped(characters(chr(int(field[1])), PLAIN.in_font(field[2]))), source
    )
    source = _TICK_BOX.sub(lambda field: _escaped("☒ " if _is_ticked(field[1]) else "☐ ") + field[0], source)
    source = _HEADING_STYLE.sub(
        lambda style: f"{style[1]}\\outlinelevel{int(style[3]) - 1}{style[2]}", source
    )
    return Converted("".join(_as_seen(source)).encode("latin-1"), "rtf")


def _is_ticked(settings: str) -> bool:
    state = dict(re.findall(r"\\ff(res|defres)(\d+)", settings))
    return state.get("defres" if state.get("res", "25") == "25" else "res") == "1"  # 25: as by default.


def _as_seen(source: str) -> Iterator[str]:
    fonts = dict(reversed(_FONT.findall(source, 0, 500_000)))
    groups, position, skipped = [_Group()], 0, 0
    while token := _TOKEN.match(source, position):
        group, word, number, position = groups[-1], token["word"], token["number"], token.end()
        text = token["text"] or (token["code"] and chr(int(token["code"], 16)))
        if word == "u" and number:
            text = chr(int(number) % 0x10000)
        is_hidden = group.formatting.hidden or group.deleted
        if text and group.is_text and (is_hidden or group.formatting != PLAIN):
            shown, skipped = (text, group.fallback) if word else (text[skipped:], max(skipped - len(text), 0))
            if token["code"] and not (is_hidden or group.formatting.font):
                yield token[0] if shown else ""  # Only anydoc knows its code page.
            elif not is_hidden:
                yield _escaped(characters(shown, group.formatting))
            continue
        if word == "bin" and number:
            position += max(int(number), 0)
        elif word:
            groups[-1] = _after(word, number, group, fonts)
        elif token[0] in "{}":
            groups[-1:], skipped = [group, group] if token[0] == "{" else [group] * (len(groups) == 1), 0
        yield source[token.start() : position]


def _after(word: str, number: str | None, group: _Group, fonts: dict[str, str]) -> _Group:
    if word in _NOT_TEXT:
        return group._replace(is_text=False)
    if word in ("plain", "footnote"):
        return group._replace(formatting=PLAIN, deleted=False)
    if word == "deleted":
        return group._replace(deleted=number != "0")
    if word == "uc":
        return group._replace(fallback=int(number or 1))
    if word == "v":
        return group._replace(formatting=group.formatting._replace(hidden=number != "0"))
    if word in _SHIFTS:
        shift = Shift.NONE if number == "0" else _SHIFTS[word]
        return group._replace(formatting=group.formatting._replace(shift=shift))
    return (
        group._replace(formatting=group.formatting.in_font(fonts.get(number or "", "")))
        if word == "f"
        else group
    )


def _escaped(text: str) -> str:
    units = memoryview(text.encode("utf-16-le", "surrogatepass")).cast("h")
    return "{\\uc0" + "".join(f"\\u{unit} " for unit in units) + "}"
