"""Signing in, and the two links that create an account: the first administrator's, and an invitation."""

from typing import Any

from django.conf import settings
from django.contrib import admin
from django.contrib.auth import login
from django.contrib.auth.models import User
from django.contrib.auth.views import LoginView, redirect_to_login
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.crypto import constant_time_compare
from django.views.decorators.debug import sensitive_post_parameters

from accounts import invitations
from accounts.attempts import TooManyAttempts
from accounts.forms import NewUserForm, SetUpForm, SignInForm
from accounts.users import check_passwords_are_on, first_administrator_token, lock_users
from foundation.errors import Forbidden, NotFound


class SignIn(LoginView):
    template_name = "accounts/sign_in.html"
    form_class = SignInForm

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        needs_set_up = first_administrator_token() is not None
        ways = {"has_sso": bool(settings.OIDC_URL), "has_passwords": not settings.OIDC_ONLY}
        return super().get_context_data(**context, **ways, needs_set_up=needs_set_up)

    def post(self, request: HttpRequest, *args: Any, **options: Any) -> HttpResponse:
        check_passwords_are_on()
        try:
            return super().post(request, *args, **options)
        except TooManyAttempts as error:
            form = SignInForm(initial={"username": request.POST["username"]})
            context = self.get_context_data(form=form, refusal=error.message)
            return self.render_to_response(context, status=error.status)


def admin_sign_in(request: HttpRequest) -> HttpResponse:
    """The admin has no sign-in of its own, so the limits and single sign-on apply to it too."""
    if request.user.is_authenticated and not admin.site.has_permission(request):
        raise Forbidden("These pages are for administrators. Ask yours.")
    return redirect_to_login(request.GET.get("next", "/admin/"))


@sensitive_post_parameters()
def accept_invitation(request: HttpRequest, token: str) -> HttpResponse:
    check_passwords_are_on()
    invitation = invitations.invitation_with(token)
    form = NewUserForm(request.POST or None, User(email=invitation.email))
    form.initial["username"] = invitation.email.partition("@")[0]
    if not form.is_valid():
        return render(request, "accounts/invitation.html", {"form": form, "invitation": invitation})
    login(request, invitations.accept(invitation, form))
    return redirect("/")


@sensitive_post_parameters()
def set_up(request: HttpRequest, token: str) -> HttpResponse:
    _check_token(token)
    form = SetUpForm(request.POST or None, User(is_superuser=True))
    if not form.is_valid():
        return render(request, "accounts/set_up.html", {"form": form})
    with transaction.atomic():
        lock_users()
        _check_token(token)
        administrator = form.save()
    login(request, administrator)
    return redirect("collections")


def _check_token(token: str) -> None:
    expected = first_administrator_token()
    if expected is None or not constant_time_compare(token, expected):
        raise NotFound(
            "This set-up link is wrong or was already used. Sign in, or use the link that the server printed."
        )
