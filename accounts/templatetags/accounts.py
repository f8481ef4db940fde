from allauth.socialaccount.models import SocialAccount
from django import template
from django.conf import settings
from django.contrib.auth.models import User

register = template.Library()


@register.filter
def can_connect_sign_on(user: User) -> bool:
    return bool(settings.OIDC_URL) and not SocialAccount.objects.filter(user=user).exists()
