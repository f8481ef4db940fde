from django import template

from retrieval.views.snippets import plain_lines

register = template.Library()
register.filter("excerpt", plain_lines)
