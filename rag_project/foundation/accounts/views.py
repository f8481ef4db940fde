"""Signing in, and the page that creates the first administrator."""

from typing import Any

from django.contrib.auth import login
from django.contrib.auth.models import User
from django.contrib.auth.views import LoginView, PasswordChangeView
from django.contrib.messages.views import SuccessMessageMixin
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.crypto import constant_time_compare
from django.views.decorators.debug import sensitive_post_parameters
from django_htmx.middleware import HtmxDetails

from rag_project.foundation.accounts.forms import FirstAdministratorForm
from rag_project.foundation.accounts.users import first_administrator_token
from rag_project.foundation.errors import NotFound


class PortalRequest(HttpRequest):
    """What a view behind `login_required` gets."""

    user: User
    htmx: HtmxDetails


class SignIn(LoginView):
    template_name = "accounts/sign_in.html"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(**context, needs_set_up=first_administrator_token() is not None)


class ChangePassword(SuccessMessageMixin, PasswordChangeView):
    template_name = "accounts/password.html"
    success_url = "/"
    success_message = "Your password was changed."


@sensitive_post_parameters()
def set_up(request: HttpRequest, token: str) -> HttpResponse:
    _check_token(token)
    form = FirstAdministratorForm(request.POST if request.method == "POST" else None)
    if not form.is_valid():
        return render(request, "accounts/set_up.html", {"form": form})
    with transaction.atomic():
        _wait_for_other_set_ups()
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


def _wait_for_other_set_ups() -> None:
    with transaction.get_connection().cursor() as cursor:
        cursor.execute("LOCK TABLE auth_user IN SHARE ROW EXCLUSIVE MODE")
