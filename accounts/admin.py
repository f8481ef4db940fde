"""Users, groups and keys. Any of them can give access to documents, so only superusers hand them out."""

from typing import Any

from allauth.account import admin as addresses
from allauth.socialaccount import admin as providers
from django import forms
from django.conf import settings
from django.contrib import admin, messages
from django.contrib.admin.widgets import FilteredSelectMultiple
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.forms import UserChangeForm
from django.contrib.auth.models import Group, User
from django.db import transaction
from django.db.models import Count, QuerySet
from django.db.models.functions import Lower
from django.http import HttpResponse
from django.shortcuts import redirect, render

from accounts.keys import SHOWN_ONCE, issue_key
from accounts.models import ApiKey, ProviderGroup
from accounts.provider_groups import GROUP_PREFIX
from accounts.users import are_last_administrators, end_sessions, people
from accounts.views import is_resent
from foundation.errors import Conflict

LAST_ADMINISTRATOR = "Nobody else could administer Footnote. Make another person an administrator first."

admin.site.unregister([User, Group])
# On allauth's own pages, staff could point a sign-on at any account, or add a provider.
admin.site.unregister(
    [addresses.EmailAddress, providers.SocialAccount, providers.SocialApp, providers.SocialToken]
)


class ChangedBySuperusers:
    """Whoever can set a password, a group or a permission can make themselves anyone."""

    def has_add_permission(self, request: Any) -> bool:
        return request.user.is_superuser

    def has_change_permission(self, request: Any, obj: Any = None) -> bool:
        return request.user.is_superuser

    def has_delete_permission(self, request: Any, obj: Any = None) -> bool:
        return request.user.is_superuser


class SignOnInline(admin.TabularInline):
    model = providers.SocialAccount
    fields = ["date_joined", "last_login"]
    readonly_fields = ["date_joined", "last_login"]
    verbose_name_plural = "single sign-on"
    max_num = 0


class UserForm(UserChangeForm):
    class Meta(UserChangeForm.Meta):
        labels = {"is_superuser": "Administrator", "is_staff": "Staff"}
        help_texts = {
            "is_active": "If off, their sessions, keys and links stop working.",
            "is_superuser": "Manages people, sources and jobs, and has an owner’s rights in every collection.",
            "is_staff": "Opens only those lists of the administration that the permissions below allow.",
        }

    def clean(self) -> None:
        super().clean()
        stays = self.cleaned_data.get("is_active") and self.cleaned_data.get("is_superuser")
        if not stays and are_last_administrators([self.instance]):
            raise forms.ValidationError(LAST_ADMINISTRATOR)


@admin.register(User)
class UserAdmin(ChangedBySuperusers, auth_admin.UserAdmin):
    form = UserForm
    fieldsets = [
        (None, {"fields": ["username", "password", "first_name", "last_name", "email"]}),
        ("Rights", {"fields": ["is_active", "is_superuser", "groups"]}),
        ("Part of the administration", {"fields": ["is_staff", "user_permissions"], "classes": ["collapse"]}),
        ("Dates", {"fields": ["last_login", "date_joined"]}),
    ]
    list_display = ["username", "email", "first_name", "last_name", "is_active", "is_superuser"]

    def get_inlines(self, request: Any, obj: Any) -> Any:
        return [SignOnInline] if obj and obj.socialaccount_set.exists() else []

    def get_queryset(self, request: Any) -> QuerySet[User]:
        return super().get_queryset(request).filter(id__in=people())

    def save_model(self, request: Any, obj: User, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        if "is_active" in form.changed_data:
            end_sessions(obj)

    def get_deleted_objects(self, objs: Any, request: Any) -> Any:
        """Counts what goes with a user. Listing it would show their questions."""
        _, counts, _, protected = super().get_deleted_objects(objs, request)
        with transaction.atomic():
            protected += [LAST_ADMINISTRATOR] * are_last_administrators(objs)
        return [str(user) for user in objs], counts, set(), protected


class GroupForm(forms.ModelForm):
    members = forms.ModelMultipleChoiceField(
        people().order_by(Lower("username")),
        required=False,
        widget=FilteredSelectMultiple("members", is_stacked=False),
        help_text=f"The members of a group whose name starts with “{GROUP_PREFIX}” are set anew when they sign on.",
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["members"] = list(self.instance.user_set.all()) if self.instance.pk else []


class ProviderGroupInline(admin.StackedInline):
    model = ProviderGroup


@admin.register(Group)
class GroupAdmin(ChangedBySuperusers, auth_admin.GroupAdmin):
    form = GroupForm
    list_display = ["name", "members"]
    fieldsets = [
        (None, {"fields": ["name", "members"]}),
        ("Part of the administration, for staff", {"fields": ["permissions"], "classes": ["collapse"]}),
    ]

    def get_inlines(self, request: Any, obj: Any) -> Any:
        return [ProviderGroupInline] if settings.OIDC_URL else []

    def get_queryset(self, request: Any) -> QuerySet[Group]:
        return super().get_queryset(request).annotate(size=Count("user"))

    @admin.display(ordering="size")
    def members(self, group: Any) -> int:
        return group.size

    def save_related(self, request: Any, form: Any, formsets: Any, change: bool) -> None:
        super().save_related(request, form, formsets, change)
        form.instance.user_set.set(form.cleaned_data["members"])


@admin.register(ApiKey)
class ApiKeyAdmin(admin.ModelAdmin):
    list_display = ["__str__", "name", "user", "read_only", "expires_at", "last_used_on"]
    list_select_related = ["user"]
    search_fields = ["name", "prefix", "user__username"]
    autocomplete_fields = ["user"]
    ordering = ["-created_at"]
    fixed_fields = ["prefix", "read_only", "collections", "created_at", "expires_at", "last_used_on"]

    def get_queryset(self, request: Any) -> QuerySet[ApiKey]:
        keys = super().get_queryset(request)
        return keys if request.user.is_superuser else keys.filter(user=request.user)

    def get_fields(self, request: Any, obj: ApiKey | None = None) -> Any:
        if obj:
            return ["user", "name", *self.fixed_fields]
        return [*["user"] * request.user.is_superuser, "name", "read_only", "expires_at"]

    def get_readonly_fields(self, request: Any, obj: ApiKey | None = None) -> list[str]:
        return ["user", *self.fixed_fields] if obj else []

    def add_view(self, request: Any, form_url: str = "", extra_context: Any = None) -> HttpResponse:
        try:
            return super().add_view(request, form_url, extra_context)
        except Conflict as error:
            self.message_user(request, error.message, messages.WARNING)
            return redirect("admin:accounts_apikey_changelist")

    def save_model(self, request: Any, obj: ApiKey, form: Any, change: bool) -> None:
        if change:
            obj.save(update_fields=["name"])
            return
        if is_resent(request):
            raise Conflict(SHOWN_ONCE)
        obj.user = form.cleaned_data.get("user", request.user)
        request.new_key = issue_key(obj)

    def response_add(self, request: Any, obj: ApiKey, post_url_continue: str | None = None) -> HttpResponse:
        """A message would carry the key through a cookie or the session table."""
        context = {"title": f"New API key for {obj.user}", "key": request.new_key}
        return render(request, "accounts/new_key.html", self.admin_site.each_context(request) | context)
