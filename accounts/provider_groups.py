"""The groups that the sign-on provider says a person is in."""

import logging
from typing import Any
from urllib.parse import urljoin

import requests
from allauth.socialaccount.adapter import get_adapter
from allauth.socialaccount.models import SocialLogin
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.models import Group, User
from django.db.models import Q
from django.http import HttpRequest

from accounts.models import ProviderGroup
from foundation.alerts import raise_alert
from foundation.api import storable

# Keeps the provider's groups apart, so that naming one after a local group gains nothing.
GROUP_PREFIX = "sso:"
LONGEST_GROUP_NAME = 150
TOO_MANY = (
    "The sign-on provider did not list the groups of {}, because there are too many. Nothing that is shared with "
    "those groups is open to them. In Entra ID, send only the groups that are assigned to the application."
)

logger = logging.getLogger(__name__)


def take_groups(request: HttpRequest, user: User, sociallogin: SocialLogin, claims: dict[str, Any]) -> None:
    """No claim means no groups. Some providers send a single group as a string."""
    claim = claims.get(settings.OIDC_GROUPS_CLAIM)
    if claim is None and (
        claims.get("hasgroups") or settings.OIDC_GROUPS_CLAIM in claims.get("_claim_names", ())
    ):
        given = _listed_by_entra(request, user, sociallogin)
    else:
        given = [
            storable(name)
            for name in (claim if isinstance(claim, list) else [claim])
            if isinstance(name, str)
        ]
        _create_missing(given)
    names = [GROUP_PREFIX + spelling for name in given for spelling in (name, name.removeprefix("/"))]
    groups = Group.objects.filter(
        Q(name__in=names) | Q(at_provider__claim__in=given), name__startswith=GROUP_PREFIX
    )
    user.groups.remove(*user.groups.filter(name__startswith=GROUP_PREFIX).exclude(id__in=groups))
    user.groups.add(*groups)


def _create_missing(given: list[str]) -> None:
    """Keycloak writes a group as its path, such as /Finance."""
    known = set(ProviderGroup.objects.filter(claim__in=given).values_list("claim", flat=True))
    names = {GROUP_PREFIX + name.removeprefix("/") for name in given if name.strip("/") and name not in known}
    fitting = (
        name for name in sorted(names) if len(name) <= LONGEST_GROUP_NAME
    )  # Cut short, two could become one.
    Group.objects.bulk_create([Group(name=name) for name in fitting], ignore_conflicts=True)


def _listed_by_entra(request: HttpRequest, user: User, sociallogin: SocialLogin) -> list[str]:
    """Over 200 groups, Entra ID leaves them to Microsoft Graph, which also serves its user info.

    The address in the token is not used: it may be that of an older service, which takes other tokens.
    """
    user_info = sociallogin.provider.get_oauth2_adapter(request).profile_url
    try:
        with get_adapter().get_requests_session() as session:
            response = session.post(
                urljoin(user_info, "/v1.0/me/getMemberObjects"),
                json={"securityEnabledOnly": False},
                headers={"Authorization": f"Bearer {sociallogin.token.token}"},
            )
        response.raise_for_status()
        return response.json()["value"]
    except (requests.RequestException, KeyError) as error:
        logger.warning("The provider did not list a person's groups: %r", error)
        messages.warning(request, TOO_MANY.format(user))
        raise_alert("too-many-groups", TOO_MANY.format(user), "/people")
        return []
