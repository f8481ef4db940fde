"""The only module that reads the environment. `docs/settings.md` describes each variable."""

import os
import re
import secrets
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import dj_database_url
import platformdirs
from csp.constants import NONE, SELF
from django.conf import global_settings

from foundation.database import embedded_postgres
from foundation.errors import SetupError
from foundation.files.private import private_folder
from foundation.logs import OWN_PACKAGES, LogLines


def _text(name: str, default: str = "") -> str:
    return os.environ.get(name, "").strip() or default


def _flag(name: str) -> bool:
    value = _text(name, "false").lower()
    if value not in ("true", "false", "1", "0"):
        raise SetupError(f"{name} must be true or false, not “{value}”.")
    return value in ("true", "1")


def _number(name: str, default: float) -> float:
    value = _text(name, str(default))
    if not value.replace(".", "", 1).isdecimal():
        raise SetupError(f"{name} must be a number, not “{value}”.")
    return float(value)


def _address(name: str, example: str, *schemes: str) -> str:
    value = _text(name)
    if value and not re.fullmatch(
        rf"({'|'.join(schemes)})://([^/?#]*@)?([\w.-]+|\[.+])(:\d+)?([/?].*)?", value
    ):
        raise SetupError(f"{name} must look like {example}.")
    return value


def _folder(name: str, default: Path) -> Path:
    return Path(_text(name, str(default))).expanduser().resolve()


DATA_DIR = private_folder(_folder("RAG_DATA_DIR", platformdirs.user_data_path("footnote")))
MODEL_DIR = _folder("RAG_MODEL_DIR", platformdirs.user_cache_path("footnote") / "models")
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
MAX_FILE_BYTES = int(_number("RAG_MAX_FILE_MB", 500) * 2**20)
RATE_LIMIT = int(_number("RAG_RATE_LIMIT", 30_000))  # Calls a minute by one key.
if RATE_LIMIT < 1:
    raise SetupError("RAG_RATE_LIMIT is the calls that a key may make in a minute, so it must be 1 or more.")

EMBEDDER = _text("RAG_EMBEDDER", "sentence-transformers/all-MiniLM-L6-v2")
RERANKER = _text("RAG_RERANKER", "cross-encoder/ms-marco-MiniLM-L6-v2")
MULTILINGUAL_EMBEDDER = _text(
    "RAG_MULTILINGUAL_EMBEDDER", "ibm-granite/granite-embedding-97m-multilingual-r2"
)
MULTILINGUAL_RERANKER = _text("RAG_MULTILINGUAL_RERANKER", "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1")
READER = "deepset/tinyroberta-squad2"

LLM_MODEL = _text("RAG_LLM_MODEL")
LLM_BASE_URL = _text("RAG_LLM_BASE_URL")
LLM_API_KEY = _text("RAG_LLM_API_KEY")
LLM_TRUSTED = _flag("RAG_LLM_TRUSTED")
LLM_CONTEXT = int(_number("RAG_LLM_CONTEXT", 4096))  # Ollama's default, beyond which it silently drops text.
LLM_TIMEOUT = _number("RAG_LLM_TIMEOUT", 300)  # Seconds for one call.
LLM_INPUT_PRICE = _number("RAG_LLM_INPUT_PRICE", 0)  # For a million tokens.
LLM_OUTPUT_PRICE = _number("RAG_LLM_OUTPUT_PRICE", 0)
NAME_TAGGER = "dslim/bert-base-NER"
if LLM_MODEL and not LLM_BASE_URL.startswith(("http://", "https://")):
    raise SetupError("RAG_LLM_MODEL needs RAG_LLM_BASE_URL, such as http://127.0.0.1:11434/v1 for Ollama.")

# Administrators of the portal are not trusted with the server's disk or its network.
SOURCE_ROOTS = [
    Path(root).expanduser().resolve() for root in _text("RAG_SOURCE_ROOTS").split(os.pathsep) if root
]
SOURCE_PRIVATE_HOSTS = _text("RAG_SOURCE_PRIVATE_HOSTS").replace(",", " ").split()  # Names, or networks.

# Where mail and alerts go, and how their links start.
MAIL_URL = _address("RAG_MAIL_URL", "smtp://USER:PASSWORD@HOST:587?from=ADDRESS", "smtp", "smtps")
ALERT_WEBHOOK_URL = _address("RAG_WEBHOOK_URL", "https://HOST/PATH", "http", "https")
PUBLIC_URL = _address("RAG_PUBLIC_URL", "https://HOST", "http", "https").rstrip("/")

OIDC_URL = _address("RAG_OIDC_URL", "https://HOST/PATH", "http", "https").rstrip("/")
OIDC_GROUPS_CLAIM = _text("RAG_OIDC_GROUPS_CLAIM", "groups")
_oidc_client = {
    "provider_id": "sso",
    "client_id": _text("RAG_OIDC_CLIENT_ID"),
    "secret": _text("RAG_OIDC_CLIENT_SECRET"),
    "settings": {
        "server_url": OIDC_URL,
        "scope": list(
            dict.fromkeys(["openid", *_text("RAG_OIDC_SCOPES", "profile email").replace(",", " ").split()])
        ),
        "oauth_pkce_enabled": True,
    },
}
if OIDC_URL and not _oidc_client["client_id"]:
    raise SetupError("RAG_OIDC_URL needs RAG_OIDC_CLIENT_ID, which the provider gives you.")
# It is TLS that vouches for the provider's tokens.
if OIDC_URL and not re.match(r"https://|http://(localhost|127\.0\.0\.1|\[::1])(:\d+)?(/|$)", OIDC_URL):
    raise SetupError("RAG_OIDC_URL must start with https://, unless the provider runs on this machine.")
SOCIALACCOUNT_PROVIDERS = {"openid_connect": {"APPS": [_oidc_client]}}
SOCIALACCOUNT_ADAPTER = "accounts.sso.Adapter"
ACCOUNT_DEFAULT_HTTP_PROTOCOL = "https" if PUBLIC_URL.startswith("https") else "http"

EMBEDDED_DATABASE: embedded_postgres.EmbeddedPostgres | None = None
_database: dict[str, Any]
if _url := _text("DATABASE_URL"):
    if not _url.startswith(("postgres://", "postgresql://")):
        raise SetupError("DATABASE_URL must look like postgres://USER:PASSWORD@HOST:5432/NAME.")
    _database = dict(dj_database_url.parse(_url))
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
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *_text("RAG_ALLOWED_HOSTS").replace(",", " ").split()]
CSRF_TRUSTED_ORIGINS = [f"https://{host}" for host in ALLOWED_HOSTS]
if PUBLIC_URL:
    ALLOWED_HOSTS.append(re.sub(r":\d+$", "", urlsplit(PUBLIC_URL).netloc))
    CSRF_TRUSTED_ORIGINS.append(PUBLIC_URL)
if PUBLIC_URL.startswith("https://"):
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    # From anyone: whoever lies about the scheme gets only wrong links of their own.
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
# Only these may say, in X-Forwarded-For, where a request comes from.
PROXIES = _text("RAG_PROXIES", "127.0.0.1 ::1").replace(",", " ").split()

INSTALLED_APPS = [
    "rag_project",
    "operations",
    "operations.insight",
    "evaluation",
    "answers",
    "retrieval",
    "sources",
    "ingestion",
    "accounts",
    "foundation.alerts",
    "foundation.counters",
    "accounts.rates",
    "django.contrib.admin",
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
S3_BUCKET, _, _prefix = _text("RAG_S3_BUCKET").removeprefix("s3://").strip("/").partition("/")
_store: dict[str, Any] = {"BACKEND": "foundation.storage.folder.Folder"}
if S3_BUCKET:
    _bucket = {
        "bucket_name": S3_BUCKET,
        "location": _prefix,
        "endpoint_url": _address("RAG_S3_ENDPOINT", "https://HOST", "http", "https") or None,
        "region_name": _text("RAG_S3_REGION", "us-east-1"),
        "access_key": _text("RAG_S3_ACCESS_KEY"),
        "secret_key": _text("RAG_S3_SECRET_KEY"),
    }
    if not (_bucket["access_key"] and _bucket["secret_key"]):
        raise SetupError("RAG_S3_BUCKET needs RAG_S3_ACCESS_KEY and RAG_S3_SECRET_KEY.")
    _store = {"BACKEND": "foundation.storage.bucket.Bucket", "OPTIONS": _bucket}
STORAGES = global_settings.STORAGES | {"default": _store}
FILE_UPLOAD_PERMISSIONS = 0o600
FILE_UPLOAD_DIRECTORY_PERMISSIONS = 0o700

TIME_ZONE = "UTC"
USE_I18N = False
_log_level = _text("RAG_LOG_LEVEL", "info").upper()
if _log_level not in ("INFO", "WARNING"):
    raise SetupError("RAG_LOG_LEVEL must be info, or warning to leave out each request and question.")
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"json": {"()": LogLines}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "json"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"django.request": {"level": "ERROR"}, "psycopg.pool": {"level": "ERROR"}}
    | {name: {"level": _log_level} for name in OWN_PACKAGES},
}
