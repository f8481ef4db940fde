from allauth.socialaccount.models import SocialAccount
from django import template
from django.conf import settings
from django.contrib.auth.models import User

from accounts.keys import DAYS_WITHOUT_SIGN_ON

register = template.Library()


@register.filter
def can_connect_sign_on(user: User) -> bool:
    return bool(settings.OIDC_URL) and not SocialAccount.objects.filter(user=user).exists()


@register.filter
def days_that_keys_last(user: User) -> int | None:
    """Since the last sign-on. None for those who do not sign on."""
    return DAYS_WITHOUT_SIGN_ON if settings.OIDC_URL and not can_connect_sign_on(user) else None


@register.filter
def signs_in_with_password(user: User) -> bool:
    return user.has_usable_password() and not settings.OIDC_ONLY
