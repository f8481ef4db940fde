"""The admin opens for an administrator, whether or not they are also marked as staff."""

from typing import Any

from django.contrib import admin
from django.contrib.admin import apps


class AdminSite(admin.AdminSite):
    site_header = site_title = "Footnote"
    index_title = "Administration"

    def has_permission(self, request: Any) -> bool:
        return request.user.is_active and (request.user.is_superuser or request.user.is_staff)


class AdminConfig(apps.SimpleAdminConfig):
    """The addresses load the admin's pages, so that commands and workers need not."""

    default_site = "accounts.admin_site.AdminSite"
