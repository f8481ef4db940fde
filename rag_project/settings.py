"""Django's settings. What the operator sets is in `environment.py`."""

import os
import re
import secrets
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import dj_database_url
from csp.constants import NONE, SELF
from django.conf import global_settings

from foundation.database import embedded_postgres
from foundation.logs import OWN_PACKAGES, LogLines
from rag_project.environment import *

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

_oidc_client = {
    "provider_id": "sso",
    "client_id": OIDC_CLIENT_ID,
    "secret": OIDC_CLIENT_SECRET,
    "settings": {
        "server_url": OIDC_URL,
        "scope": list(dict.fromkeys(["openid", *OIDC_SCOPES])),
        "oauth_pkce_enabled": True,
    },
}
SOCIALACCOUNT_PROVIDERS = {"openid_connect": {"APPS": [_oidc_client]}}
SOCIALACCOUNT_ADAPTER = "accounts.sso.Adapter"
ACCOUNT_DEFAULT_HTTP_PROTOCOL = "https" if PUBLIC_URL.startswith("https") else "http"

EMBEDDED_DATABASE: embedded_postgres.EmbeddedPostgres | None = None
_database: dict[str, Any]
if DATABASE_URL:
    _database = dict(dj_database_url.parse(DATABASE_URL))
else:
    EMBEDDED_DATABASE = embedded_postgres.EmbeddedPostgres(DATA_DIR)
    _database = {
        "ENGINE": "django.db.backends.postgresql",
        "HOST": str(EMBEDDED_DATABASE.socket_folder),
        "PORT": 5432,
        "USER": embedded_postgres.USER,
        "NAME": embedded_postgres.DATABASE,
    }
_database.setdefault("OPTIONS", {})["pool"] = {"min_size": 1, "max_size": 20, "timeout": 60}
DATABASES = {"default": _database | {"CONN_HEALTH_CHECKS": True}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

SECRET_KEY = secrets.token_urlsafe(50)  # Until `adopt_secret_key` has fetched the one that all share.
DEBUG = False
# `serve` and `web` add the address that they listen on.
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *MORE_HOSTS]
CSRF_TRUSTED_ORIGINS = [f"https://{host}" for host in ALLOWED_HOSTS]
# How a container names its host. Nobody can register these, so no web page can be rebound to them.
ALLOWED_HOSTS += ["host.docker.internal", "host.containers.internal"]
if PUBLIC_URL:
    ALLOWED_HOSTS.append(re.sub(r":\d+$", "", urlsplit(PUBLIC_URL).netloc))
    CSRF_TRUSTED_ORIGINS.append(PUBLIC_URL)
if PUBLIC_URL.startswith("https://"):
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    # From anyone: whoever lies about the scheme gets only wrong links of their own.
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")

INSTALLED_APPS = [
    "rag_project",
    "operations",
    "operations.insight",
    "slack_bot",
    "evaluation",
    "answers",
    "retrieval",
    "sources",
    "ingestion",
    "accounts",
    "foundation.alerts",
    "foundation.counters",
    "foundation.llm",
    "accounts.rates",
    "accounts.admin_site.AdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.postgres",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "allauth",
    "allauth.account",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.openid_connect",
    "django_htmx",
    "ninja",
    "procrastinate.contrib.django",
]
PROCRASTINATE_AUTODISCOVER_MODULE_NAME = (
    ""  # Jobs import nearly everything, so `load_jobs` does it when needed.
)
# The job that rebuilds and scores a collection whose chunking has changed.
RECHUNKING_JOB = "operations.tasks.follow_chunking"
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "csp.middleware.CSPMiddleware",
    "rag_project.middleware.responses.StaticFiles",
    "rag_project.middleware.request_log.RequestLog",
    "rag_project.middleware.responses.PrivateResponses",
    "rag_project.api.UnknownCalls",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "rag_project.middleware.responses.HelpfulErrors",
]
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [NONE],
        "script-src": [SELF],
        "style-src": [SELF],
        "img-src": [SELF, "data:"],  # The API reference has its icons inside its style sheet.
        "connect-src": [SELF],
        "form-action": [SELF],
        "base-uri": [NONE],
        "frame-ancestors": [NONE],
    }
}
# A wheel holds the templates and static files inside this package, and a clone beside it.
_ASSETS = next(folder for folder in Path(__file__).parents if (folder / "templates").is_dir())
ROOT_URLCONF = "rag_project.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{rule}Validator"}
    for rule in ("MinimumLength", "CommonPassword", "NumericPassword", "UserAttributeSimilarity")
]
PASSWORD_RESET_TIMEOUT = 24 * 3600
LOGIN_URL = "sign_in"
LOGIN_REDIRECT_URL = "/"
LOGOUT_REDIRECT_URL = "sign_in"

STATIC_URL = "static/"
STATICFILES_DIRS = [_ASSETS / "static"]
WHITENOISE_USE_FINDERS = True  # Serves the files where they are installed, with no step to collect them.
MEDIA_ROOT = DATA_DIR / "originals"  # No address serves this folder.
_store: dict[str, Any] = {"BACKEND": "foundation.storage.folder.Folder"}
if S3_BUCKET:
    _bucket = {
        "bucket_name": S3_BUCKET,
        "location": S3_PREFIX,
        "endpoint_url": S3_ENDPOINT or None,
        "region_name": S3_REGION,
        "access_key": S3_ACCESS_KEY,
        "secret_key": S3_SECRET_KEY,
    }
    _store = {"BACKEND": "foundation.storage.bucket.Bucket", "OPTIONS": _bucket}
STORAGES = global_settings.STORAGES | {"default": _store}
FILE_UPLOAD_PERMISSIONS = 0o600
FILE_UPLOAD_DIRECTORY_PERMISSIONS = 0o700

TIME_ZONE = "UTC"
USE_I18N = False
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"json": {"()": LogLines}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "json"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"django.request": {"level": "ERROR"}, "psycopg.pool": {"level": "ERROR"}}
    | {name: {"level": LOG_LEVEL} for name in OWN_PACKAGES},
}
