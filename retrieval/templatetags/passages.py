from django import template

from retrieval.views.snippets import plain_lines

register = template.Library()
register.filter("excerpt", plain_lines)


@register.filter
def ending(text: str) -> str:
    """The last words before a mark, with the line break that sets a heading apart from it."""
    plain = plain_lines(text)
    shown = plain if len(plain) <= 200 else "…" + plain[-200:].partition(" ")[2]
    return shown + ("\n" if shown and text.endswith("\n") else " ")
