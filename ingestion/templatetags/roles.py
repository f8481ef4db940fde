from django import template
from django.contrib.auth.models import User

from ingestion.corpus.access import can_edit, can_manage, collections_for

register = template.Library()


@register.filter
def edits_anything(user: User) -> bool:
    """Someone who only asks is spared the editors' pages."""
    return user.is_superuser or collections_for(user, editing=True).exists()


register.filter("edits", can_edit)
register.filter("manages", can_manage)
