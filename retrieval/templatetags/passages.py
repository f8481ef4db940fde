from django import template

from retrieval.views.snippets import plain_lines

register = template.Library()
register.filter("excerpt", plain_lines)


@register.filter
def ending(text: str) -> str:
    return text if len(text) <= 200 else "…" + text[-200:].partition(" ")[2]
