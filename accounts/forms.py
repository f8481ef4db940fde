import datetime
import re
from typing import Any

from django import forms
from django.conf import settings
from django.contrib.auth import forms as auth_forms
from django.contrib.auth.models import Group, User
from django.core.validators import validate_email
from django.db.models import QuerySet
from django.utils import timezone

from accounts.attempts import count_attempt, forget_attempts
from accounts.models import ApiKey
from accounts.provider_groups import GROUP_PREFIX
from accounts.users import username_for

MOST_INVITED = 100
LONGEST_ADDRESS = 254
MOST_KEYS = 50


def word_passwords(first: forms.Field, second: forms.Field) -> None:
    first.help_text = "At least 8 characters, and not a common password."
    second.label, second.help_text = f"{first.label} again", ""


class NewUserForm(auth_forms.UserCreationForm):
    def __init__(self, data: dict | None, user: User) -> None:
        super().__init__(data, instance=user)
        self.fields["username"].help_text = ""
        word_passwords(self.fields["password1"], self.fields["password2"])


class SetUpForm(NewUserForm):
    field_order = ["username", "email"]

    class Meta(NewUserForm.Meta):
        fields = ("username", "email")
        labels = {"email": "E-mail address"}
        help_texts = {"email": "For alerts, and for a link if you forget your password."}

    def __init__(self, data: dict | None, user: User) -> None:
        super().__init__(data, user)
        self.fields["email"].required = bool(
            settings.MAIL_URL
        )  # Without a mail server, nothing is sent to it.


class SignInForm(auth_forms.AuthenticationForm):
    error_messages = auth_forms.AuthenticationForm.error_messages | {
        "invalid_login": "That is not a correct username and password. Check both, and try again."
    }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        name: Any = self.fields["username"]
        name.label = "Username or e-mail address"
        name.max_length = name.widget.attrs["maxlength"] = LONGEST_ADDRESS

    def clean(self) -> dict[str, Any]:
        if self.errors or not self.request:
            return self.cleaned_data
        # Before counting, so that each spelling of one account does not get guesses of its own.
        self.cleaned_data["username"] = username_for(self.cleaned_data["username"])
        count_attempt(self.request, self.cleaned_data["username"])
        super().clean()
        forget_attempts(self.cleaned_data["username"], self.request)
        return self.cleaned_data


class EmailForm(forms.Form):
    email = forms.EmailField(label="E-mail address", max_length=LONGEST_ADDRESS)


class InvitationForm(forms.Form):
    emails = forms.CharField(
        label="E-mail addresses",
        help_text="One or several, as you would write them in a message.",
        widget=forms.Textarea({"rows": 2}),
        max_length=MOST_INVITED * LONGEST_ADDRESS,
    )
    groups = forms.ModelMultipleChoiceField(
        Group.objects.exclude(name__startswith=GROUP_PREFIX).order_by("name"),
        label="Add them to",
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )

    def clean_emails(self) -> list[str]:
        # Only the address of `"Last, First" <address>` counts.
        entries = re.split(r"[,;\n]", re.sub(r'"[^"]*"', "", self.cleaned_data["emails"].lower()))
        found = [email for entry in entries for email in re.findall(r"<([^<>]*)>", entry) or entry.split()]
        emails = list(dict.fromkeys(email.strip() for email in found))
        if not 0 < len(emails) <= MOST_INVITED:
            raise forms.ValidationError(f"Give 1 to {MOST_INVITED} addresses at a time.")
        if faults := [fault for email in emails if (fault := _fault_of(email))]:
            raise forms.ValidationError(faults)
        return emails


def _fault_of(email: str) -> str | None:
    try:
        validate_email(email)
    except forms.ValidationError:
        return f"“{email}” is not an e-mail address."
    if len(email) > LONGEST_ADDRESS:
        return f"An e-mail address has at most {LONGEST_ADDRESS} characters."
    if user := User.objects.filter(email__iexact=email).first():
        return f"{email} already has an account, “{user}”. Leave that address out."
    return None


class KeyForm(forms.Form):
    name = forms.CharField(
        max_length=100, help_text="What will use it, so that you know which one to revoke."
    )
    days = forms.TypedChoiceField(
        label="Expires",
        choices=[(7, "In a week"), (30, "In 30 days"), (90, "In 90 days"), (365, "In a year"), (0, "Never")],
        coerce=int,
        initial=90,
    )
    read_only = forms.BooleanField(
        label="Read-only",
        help_text="It can search and ask, and change nothing.",
        required=False,
        initial=True,
    )

    def __init__(self, data: dict | None, user: User, collections: QuerySet[Any]) -> None:
        super().__init__(data)
        self.user = user
        self.fields["collections"] = forms.ModelMultipleChoiceField(
            collections,
            label="Only these collections",
            help_text="With none ticked, it reaches all that you can, now and later.",
            required=False,
            widget=forms.CheckboxSelectMultiple,
        )

    def clean(self) -> None:
        if self.user.api_keys.count() >= MOST_KEYS:
            raise forms.ValidationError(
                f"You have {MOST_KEYS} keys, the most there can be. Revoke one first."
            )

    def record(self) -> ApiKey:
        given = self.cleaned_data
        return ApiKey(
            user=self.user,
            name=given["name"],
            expires_at=timezone.now() + datetime.timedelta(days=given["days"]) if given["days"] else None,
            read_only=given["read_only"],
            collections=[collection.pk for collection in given["collections"]] or None,
        )
