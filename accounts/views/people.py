"""The page on which superusers invite people and hand out links to reset a password."""

from typing import Any

from allauth.socialaccount.models import SocialAccount
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.core.paginator import Paginator
from django.db.models import Exists, OuterRef, Q
from django.db.models.functions import Lower
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from accounts import invitations, resets
from accounts.forms import InvitationForm
from accounts.models import Invitation
from accounts.users import check_passwords_are_on, people
from accounts.views import PortalRequest, is_resent
from foundation.api import storable
from foundation.errors import Forbidden, NotFound
from foundation.mail import MessageRefused, NotDelivered

PEOPLE_PER_PAGE = 50


@login_required
def index(request: PortalRequest) -> HttpResponse:
    _check_superuser(request.user)
    form = InvitationForm(request.POST or None)
    if form.is_valid():
        check_passwords_are_on()
        if is_resent(request):
            messages.warning(request, "These people were invited already, and their links still work.")
            return redirect("people")
        return render(request, "accounts/invited.html", _invite(request, **form.cleaned_data))
    search = storable(request.GET.get("q", ""))
    found = (
        people()
        .filter(Q(username__icontains=search) | Q(email__icontains=search))
        .annotate(signs_on=Exists(SocialAccount.objects.filter(user=OuterRef("id"))))
        .prefetch_related("groups")
        .order_by(Lower("username"))
    )
    context = {
        "form": form,
        "invitations": Invitation.objects.prefetch_related("groups"),
        "page": Paginator(found, PEOPLE_PER_PAGE).get_page(request.GET.get("page")),
        "search": search,
        "has_mail": bool(settings.MAIL_URL),
        "can_mail_resets": resets.can_mail_resets(),
    }
    return render(request, "accounts/people.html", context)


def _invite(request: PortalRequest, emails: list[str], groups: Any) -> dict[str, Any]:
    """Once the server itself has failed no more is sent, or a silent one would be waited for with each address."""
    links, failure = [], ""
    for email in emails:
        link, refusal = _link(request, invitations.invite(request.user, email, groups)), ""
        if settings.MAIL_URL and not failure:
            try:
                invitations.mail_invitation(request.user, email, link)
            except MessageRefused as error:
                refusal = error.message
            except NotDelivered as error:
                failure = error.message
        sent = settings.MAIL_URL and not (failure or refusal)
        links.append({"email": email, "link": link, "sent": sent, "refusal": refusal})
    return {"links": links, "failure": failure, "days": invitations.VALID_DAYS}


@login_required
@require_POST
def withdraw_invitation(request: PortalRequest, invitation_id: int) -> HttpResponse:
    _check_superuser(request.user)
    Invitation.objects.filter(id=invitation_id).delete()
    messages.success(request, "The invitation was withdrawn.")
    return redirect("people")


@login_required
@require_POST
def reset_link(request: PortalRequest, user_id: int) -> HttpResponse:
    _check_superuser(request.user)
    check_passwords_are_on()
    person = people().filter(id=user_id, is_active=True).first()
    if person is None:
        raise NotFound("There is no such person, or their account is deactivated.")
    link = _link(request, resets.hand_out_reset(request.user, person))
    return render(request, "accounts/reset_link.html", {"person": person, "link": link})


def _check_superuser(user: User) -> None:
    if not user.is_superuser:
        raise Forbidden("Only administrators manage people.")


def _link(request: PortalRequest, path: str) -> str:
    return settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path)
