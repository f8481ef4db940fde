"""JSON and JSON Lines. Lists of like records become tables, and the rest `key: value` lines."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from ingestion.readers.common.decoding import decode
from ingestion.readers.common.outline import Cell, Outline
from ingestion.readers.textual import chat
from ingestion.readers.textual.html import without_markup
from ingestion.readers.textual.plain import text_outline
from ingestion.text.blocks import Kind, Reading

# Numbers stay as they were written: 1.10 is not 1.1.
_PARSER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str, strict=False)
_SPACE = re.compile(r"\s*")
_LONGEST_ROW = 1000  # Characters, on average. Longer records hold prose, which reads better as lines.


def read(path: Path) -> Reading:
    text = decode(path.read_bytes())
    try:
        values = list(_values(text))
    except json.JSONDecodeError as error:
        note = f"Line {error.lineno} is not valid JSON, so the file was read as plain text."
        return Reading(text_outline(text).blocks(), notes=[note])
    if len(values) == 1 and isinstance(values[0], list) and chat.are_messages(values[0]):
        return Reading(chat.conversation(values[0], {}).blocks())
    outline = Outline()
    _add(values[0] if len(values) == 1 else values, "", 0, outline)
    del text, values  # A long export would be in memory three times over.
    return Reading(outline.blocks())


def _values(text: str) -> Iterator[object]:
    position = 0
    while (space := _SPACE.match(text, position)) and space.end() < len(text):
        value, position = _PARSER.raw_decode(text, space.end())
        yield value


def _add(value: object, name: str, depth: int, outline: Outline) -> None:
    if name:
        outline.add(name, Kind.HEADING, depth)
    if isinstance(value, dict):
        sections = {key: item for key, item in value.items() if not _is_simple(item)}
        _add_lines({key: item for key, item in value.items() if key not in sections}, outline)
        for key, item in sections.items():
            _add(item, key or '""', depth + 1, outline)
    elif isinstance(value, list) and not _is_simple(value):
        add_records(value, outline)
    else:
        outline.add("\n".join(map(_scalar, value)) if isinstance(value, list) else _scalar(value))


def add_records(records: list[object], outline: Outline) -> None:
    lists = [record for record in records if isinstance(record, list) and _is_simple(record)]
    if len(lists) == len(records):
        outline.add_table([[Cell(_scalar(item)) for item in record] for record in lists])
        return
    rows = [dict(_fields(record)) for record in records]
    columns = list(dict.fromkeys(key for row in rows for key in row))
    is_dense = 2 * sum(map(len, rows)) >= len(rows) * len(columns)
    is_brief = sum(len(text) for row in rows for text in row.values()) <= _LONGEST_ROW * len(rows)
    if len(rows) > 1 and len(columns) > 1 and is_dense and is_brief:
        outline.add_rows([columns, *([row.get(key, "") for key in columns] for row in rows)], header_rows=1)
    else:
        for record in records:
            _add_lines(record, outline)


def _add_lines(value: object, outline: Outline) -> None:
    outline.add("\n".join(f"{key}: {text}" if key else text for key, text in _fields(value)))


def _fields(value: object, path: str = "") -> Iterator[tuple[str, str]]:
    """Every value, under its dotted path."""
    if _is_simple(value):
        yield path, ", ".join(map(_scalar, value)) if isinstance(value, list) else _scalar(value)
    elif isinstance(value, dict | list):
        for key, item in (value if isinstance(value, dict) else _numbered(value)).items():
            yield from _fields(item, f"{path}.{key}" if path else key)


def _numbered(items: list[object]) -> dict[str, object]:
    return {str(number): item for number, item in enumerate(items, 1)}


def _is_simple(value: object) -> bool:
    if isinstance(value, list):
        return not any(isinstance(item, dict | list) for item in value)
    return not (isinstance(value, dict) and value)


def _scalar(value: object) -> str:
    return without_markup(value) if isinstance(value, str) else json.dumps(value)
