"""Users, groups and keys. Any of them can give access to documents, so only superusers hand them out."""

from typing import Any

from allauth.account import admin as addresses
from allauth.socialaccount import admin as providers
from django.contrib import admin
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.models import Group, User
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import render

from accounts.keys import issue_key
from accounts.models import ApiKey
from accounts.users import COMMAND_LINE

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


@admin.register(User)
class UserAdmin(ChangedBySuperusers, auth_admin.UserAdmin):
    list_display = ["username", "email", "first_name", "last_name", "is_active", "is_superuser"]

    def get_inlines(self, request: Any, obj: Any) -> Any:
        return [SignOnInline] if obj and obj.socialaccount_set.exists() else []

    def get_queryset(self, request: Any) -> QuerySet[User]:
        return super().get_queryset(request).exclude(username=COMMAND_LINE)

    def get_deleted_objects(self, objs: Any, request: Any) -> Any:
        """Counts what goes with a user. Listing it would show their questions."""
        _, counts, _, protected = super().get_deleted_objects(objs, request)
        return [str(user) for user in objs], counts, set(), protected


@admin.register(Group)
class GroupAdmin(ChangedBySuperusers, auth_admin.GroupAdmin):
    pass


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

    def save_model(self, request: Any, obj: ApiKey, form: Any, change: bool) -> None:
        if change:
            obj.save(update_fields=["name"])
            return
        obj.user = form.cleaned_data.get("user", request.user)
        request.new_key = issue_key(obj)

    def response_add(self, request: Any, obj: ApiKey, post_url_continue: str | None = None) -> HttpResponse:
        """A message would carry the key through a cookie or the session table."""
        context = {"title": f"New API key for {obj.user}", "key": request.new_key}
        return render(request, "accounts/new_key.html", self.admin_site.each_context(request) | context)
