from collections.abc import Sequence
from typing import Any

from django import template

from ingestion.text.pipe_tables import parse_rows

register = template.Library()


@register.filter
def pairs(first: Sequence[Any], second: Sequence[Any]) -> list[tuple[Any, Any]]:
    return list(zip(first, second, strict=True))


@register.filter
def table_rows(text: str) -> list[list[str]]:
    """The cells of a text that is nothing but rows of a table."""
    is_table = all(line.startswith("|") and line.endswith("|") for line in text.split("\n"))
    return [[cell.text for cell in row.cells] for row in parse_rows(text)] if is_table else []
