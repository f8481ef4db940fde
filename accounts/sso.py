"""Who a person from the OpenID Connect provider is here. django-allauth speaks the protocol."""

import itertools
import logging
import re
from typing import Any, NoReturn

from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter, get_adapter
from allauth.socialaccount.models import SocialLogin
from allauth.socialaccount.providers.base import AuthError, AuthProcess
from allauth.socialaccount.providers.oauth2.client import OAuth2Error
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.models import User
from django.db import transaction
from django.http import HttpRequest, HttpResponseRedirect

from accounts.keys import digest_of
from accounts.provider_groups import take_groups
from accounts.users import lock_users
from foundation.api import storable
from foundation.errors import Conflict, FootnoteError, Forbidden

SESSION_SECONDS = 12 * 3600  # How long a change at the provider can go unnoticed.

logger = logging.getLogger(__name__)


class SignOnFailed(FootnoteError):
    code = "sign_on_failed"
    status = 401
    default_message = "Single sign-on failed, or took too long. Try again. The server's log has the cause."


class Adapter(DefaultSocialAccountAdapter):
    def populate_user(self, request: HttpRequest, sociallogin: SocialLogin, data: dict[str, Any]) -> User:
        """Runs before allauth looks the person up. A subject is unique only at its own issuer."""
        account = sociallogin.account
        token = account.extra_data.get("id_token", {})
        if str(token.get("sub", "")) != account.uid:
            raise OAuth2Error("The ID token is missing, or is about another subject than the user info.")
        account.uid = digest_of(f"{token['iss']} {account.uid}")
        data = (
            get_adapter().get_provider(request, account.provider).extract_common_fields(_claims(sociallogin))
        )
        return super().populate_user(request, sociallogin, data)

    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> NoReturn:
        """Ends allauth's part, whose own pages for signing up and for e-mail addresses are not served."""
        if sociallogin.account.extra_data["id_token"].get("nonce") != sociallogin.state.get("data"):
            logger.warning("Single sign-on failed: the ID token is for another sign-on.")
            raise SignOnFailed
        connecting = sociallogin.state.get("process") == AuthProcess.CONNECT
        with transaction.atomic():
            user = _connect(request, sociallogin) if connecting else _find_or_create(sociallogin)
            if not user.is_active:
                raise Forbidden("Your account is deactivated. Ask your administrator.")
            take_groups(request, user, sociallogin, _claims(sociallogin))
        login(request, user)
        request.session.set_expiry(SESSION_SECONDS)
        if connecting:
            messages.success(request, "From now on you can use single sign-on.")
        raise ImmediateHttpResponse(HttpResponseRedirect(sociallogin.get_redirect_url(request) or "/"))

    def on_authentication_error(
        self, request: HttpRequest, provider: Any, error: str = "", exception: Any = None, **_: Any
    ) -> NoReturn:
        if error == AuthError.CANCELLED:
            raise SignOnFailed("You cancelled, or the provider does not let you use Footnote.")
        cause = exception or request.GET.get("error", "This browser did not start this sign-on.")[:200]
        logger.warning("Single sign-on failed: %r", cause)
        raise SignOnFailed


def _claims(sociallogin: SocialLogin) -> dict[str, Any]:
    """Providers differ in which of the two holds the names and the groups."""
    data = sociallogin.account.extra_data
    return data["id_token"] | data.get("userinfo", {})


def _connect(request: HttpRequest, sociallogin: SocialLogin) -> User:
    user = request.user
    if not isinstance(user, User):
        raise SignOnFailed("You were signed out meanwhile. Sign in with your password, and connect again.")
    if sociallogin.is_existing and sociallogin.user != user:
        raise Conflict(
            f"You already sign on as “{sociallogin.user}”. Ask your administrator to disconnect that account."
        )
    return _link(sociallogin, user)


def _find_or_create(sociallogin: SocialLogin) -> User:
    """Never an existing account by its name or its e-mail address: the provider does not vouch for ours."""
    if sociallogin.is_existing:
        return sociallogin.user
    user = sociallogin.user
    lock_users()
    user.username = _free_username(user.username or user.email.partition("@")[0])
    user.first_name, user.last_name = storable(user.first_name), storable(user.last_name)
    claims = _claims(sociallogin)
    verified = str(claims.get("email_verified", claims.get("xms_edov"))).lower()
    # Entra ID does not say. That is no ground to trust an address, nor to give its owner a second account.
    for address in (user.email, claims.get("preferred_username")) if verified != "false" else ():
        if address and User.objects.filter(email__iexact=storable(str(address))).exists():
            raise Conflict(
                f"There is already an account for {address}. Sign in with its password, and choose "
                "“Connect single sign-on” in the menu under your name."
            )
    if verified != "true":
        user.email = ""
    user.save()
    return _link(sociallogin, user)


def _link(sociallogin: SocialLogin, user: User) -> User:
    sociallogin.account.user = user
    sociallogin.account.save()
    return user


def _free_username(wanted: str) -> str:
    stem = re.sub(r"[^\w.@+-]+", "-", User.normalize_username(wanted))[:140].strip("-") or "user"
    names = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
    return next(name for name in names if not User.objects.filter(username__iexact=name).exists())
