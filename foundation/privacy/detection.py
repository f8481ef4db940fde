"""Finds personal data: most of it by patterns and labels, and names with a model. Nothing here uses the network."""

import re
from collections.abc import Iterator
from dataclasses import replace

from foundation.inference.memo import Memo
from foundation.privacy.columns import TABLE, find_in_columns, head_of
from foundation.privacy.findings import NAME, Finding, merged
from foundation.privacy.labels import IMPERSONAL
from foundation.privacy.names import find_names
from foundation.privacy.numbers import find_numbers
from foundation.privacy.particulars import find_particulars
from foundation.privacy.scripts import possible_names
from foundation.privacy.vocabulary import is_common, tagger

CACHED_PARAGRAPHS = 20_000
SEARCHED_TABLE_CHARS = 100_000
# Ends at an empty line, or at a tag on a line of its own, as between the passages of a prompt.
_PARAGRAPH = re.compile(r"^(?:(?!</?\w+ ?\d*>$)[^\n]+\n?)+", re.M)
# The same passages go out again for a repair or a follow-up.
memo: Memo[list[Finding]] = Memo(CACHED_PARAGRAPHS)


def prepare() -> None:
    """Downloads, compiles and loads what detection needs, so that no question waits for it."""
    tagger()


def find_personal_data(text: str, to_tag: str | None = None) -> list[Finding]:
    """In order, and without overlaps. `to_tag` is the text with what the slow tagger may skip blanked out."""
    names = _names(text if to_tag is None else to_tag)
    in_columns = [
        found
        for table in TABLE.finditer(text)
        for found in _in_table(text, table.start(), table.end(), names)
    ]
    impersonal = {found.start for found in in_columns if found.kind == IMPERSONAL}
    numbers = [*find_numbers(text), *in_columns]
    personal = (found for found in numbers if found.start not in impersonal or found.kind == "email")
    return merged([*personal, *find_particulars(text), *names, *possible_names(text)])


def find_in_table(table: str) -> list[Finding]:
    """For one of any size. The tagger reads only its head, and far down only the columns count."""
    head = head_of(table)
    in_columns = _in_table(table, 0, len(table), _names(head))
    found = [*find_personal_data(table[:SEARCHED_TABLE_CHARS], head), *in_columns]
    return merged(finding for finding in found if finding.kind != IMPERSONAL)


def _names(text: str) -> list[Finding]:
    paragraphs = list(_PARAGRAPH.finditer(text))
    found = memo.get("", [match[0] for match in paragraphs], find_names)
    return [
        _moved(name, paragraph.start())
        for paragraph, names in zip(paragraphs, found, strict=True)
        for name in names
    ]


def _in_table(text: str, start: int, end: int, names: list[Finding]) -> Iterator[Finding]:
    table = text[start:end]
    for found in find_in_columns(
        table, [_moved(name, -start) for name in names if start <= name.start < end]
    ):
        common = found.kind == NAME and is_common(table[found.start : found.end])
        yield _moved(replace(found, common=common), start)


def _moved(finding: Finding, by: int) -> Finding:
    return replace(finding, start=finding.start + by, end=finding.end + by)
