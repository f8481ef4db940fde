"""The way to the OpenID Connect provider, and back."""

import logging
import secrets
from collections.abc import Iterator
from contextlib import contextmanager

from allauth.account.utils import get_next_redirect_url
from allauth.socialaccount.adapter import get_adapter
from allauth.socialaccount.providers.base import AuthProcess
from allauth.socialaccount.providers.openid_connect import views as openid
from django.conf import settings
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET, require_POST

from foundation.errors import FootnoteError, NotFound

PROVIDER = "sso"

logger = logging.getLogger(__name__)


class ProviderUnreachable(FootnoteError):
    code = "provider_unreachable"
    status = 502
    default_message = "The sign-on provider does not answer as one. Try again, or have RAG_OIDC_URL checked."


@require_GET
def start(request: HttpRequest) -> HttpResponse:
    """A link and not a form, which the content security policy would not let lead to another site."""
    return _to_provider(request, AuthProcess.LOGIN)


@login_required
@require_POST
def connect(request: HttpRequest) -> HttpResponse:
    """A form, since no other site may start this. So a page, and not a redirect, leads on."""
    address = _to_provider(request, AuthProcess.CONNECT)["Location"]
    response = render(request, "accounts/to_provider.html", {"address": address})
    response["Refresh"] = f"0; url={address}"
    return response


@require_GET
def callback(request: HttpRequest, provider_id: str) -> HttpResponse:
    with _asking_provider():
        return openid.callback(request, provider_id)


def _to_provider(request: HttpRequest, process: str) -> HttpResponse:
    with _asking_provider():
        provider = get_adapter().get_provider(request, PROVIDER)
        nonce = secrets.token_urlsafe()  # The standard leaves it optional, and some providers insist on it.
        return provider.redirect(
            request, process, get_next_redirect_url(request), data=nonce, auth_params={"nonce": nonce}
        )


@contextmanager
def _asking_provider() -> Iterator[None]:
    if not settings.OIDC_URL:
        raise NotFound("Single sign-on is not set up here. Sign in with your password.")
    try:
        yield
    except (OSError, KeyError) as error:  # No reply, or one that lacks what the standard requires.
        logger.warning("The sign-on provider failed: %r", error)
        raise ProviderUnreachable from error
