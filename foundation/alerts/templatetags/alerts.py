from django import template
from django.db.models import QuerySet

from foundation.alerts.models import Alert

register = template.Library()


@register.simple_tag
def standing_alerts() -> QuerySet[Alert]:
    return Alert.objects.all()
