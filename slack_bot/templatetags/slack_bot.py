from django import template
from django.conf import settings

register = template.Library()


@register.simple_tag
def has_slack() -> bool:
    return bool(settings.SLACK_BOT_TOKEN)
