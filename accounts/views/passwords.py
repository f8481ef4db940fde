"""Changing a password, and resetting a forgotten one."""

from typing import Any

from django import forms
from django.contrib.auth.views import PasswordChangeView, PasswordResetConfirmView
from django.contrib.messages.views import SuccessMessageMixin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from accounts import tasks
from accounts.attempts import count_attempt, forget_attempts
from accounts.forms import EmailForm, word_passwords
from accounts.resets import can_mail_resets
from accounts.users import check_passwords_are_on, people
from foundation.errors import NotFound
from foundation.jobs import UPKEEP


class _NewPassword(SuccessMessageMixin):
    success_message = "Your password was changed."

    def get_form(self, form_class: Any = None) -> Any:
        form = super().get_form(form_class)  # type: ignore[misc]
        word_passwords(form.fields["new_password1"], form.fields["new_password2"])
        if form.user.api_keys.exists():
            form.fields["end_keys"] = forms.BooleanField(
                label="Revoke all my API keys",
                help_text="Do this if someone else may have been in your account.",
                required=False,
            )
        return form

    def form_valid(self, form: Any) -> HttpResponse:
        forget_attempts(form.user.username)
        if form.cleaned_data.get("end_keys"):
            form.user.api_keys.all().delete()
        return super().form_valid(form)


class ChangePassword(_NewPassword, PasswordChangeView):
    template_name = "accounts/password.html"
    success_url = "/"

    def post(self, request: HttpRequest, *args: Any, **options: Any) -> HttpResponse:
        """An unattended browser is no place to guess the old password either."""
        count_attempt(request, request.user.get_username())
        return super().post(request, *args, **options)

    def form_invalid(self, form: Any) -> HttpResponse:
        if "old_password" not in form.errors:
            forget_attempts(form.user.username, self.request)
        return super().form_invalid(form)


class ResetPassword(_NewPassword, PasswordResetConfirmView):
    template_name = "accounts/reset_password.html"
    success_url = "/"
    post_reset_login = True

    def get_user(self, uidb64: str) -> Any:
        check_passwords_are_on()
        user = super().get_user(uidb64)
        return user and people().filter(id=user.pk, is_active=True).first()

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        if not self.validlink:
            raise NotFound("This link has expired or was already used. Ask for a new one.")
        return super().get_context_data(**context, account=self.user)


def forgot_password(request: HttpRequest) -> HttpResponse:
    """The reply is the same whether or not the address has an account."""
    check_passwords_are_on()
    form = EmailForm(request.POST or None) if can_mail_resets() else None
    if form and form.is_valid():
        email = form.cleaned_data["email"].lower()
        count_attempt(request, f"reset:{email}")
        tasks.mail_reset_links.configure(queue=UPKEEP).defer(email=email)
        return redirect(f"{request.path}?sent")
    return render(
        request, "accounts/forgot_password.html", {"form": form, "sent": form and "sent" in request.GET}
    )
