from django import template

from ingestion.tables import parse_rows

register = template.Library()


@register.filter
def excerpt(text: str) -> str:
    """A passage's lines for a short preview, with its tables freed of their Markdown."""
    lines = [line for line in text.split("\n") if line and not line.startswith("|---")]
    return "\n".join(_cells(line) or line for line in lines)


def _cells(line: str) -> str:
    return " · ".join(cell.text for row in parse_rows(line) for cell in row.cells if cell.text)
