"""The web process."""

import socket

import psutil
import uvicorn
from django.conf import settings
from django.core.asgi import get_asgi_application
from django.db import connection
from django.urls import get_resolver

from accounts.users import first_administrator_token
from foundation.inference import idling
from operations import sweep
from rag_project.health import keep_connections_fresh
from rag_project.middleware.body_limit import limit_bodies
from rag_project.middleware.request_log import keep_saving_counts
from rag_project.processes.listening import listen
from rag_project.processes.warm_up import load_models
from retrieval.vectors import sketches

EVERY_ADDRESS = ("0.0.0.0", "::")
GRACE_SECONDS = 3


def run_web(host: str, port: int) -> None:
    """The port opens only when the models are loaded, so whatever reaches it can be answered."""
    settings.ALLOWED_HOSTS += _own_names() if host in EVERY_ADDRESS else [_in_url(host)]
    application = limit_bodies(get_asgi_application())
    get_resolver().url_patterns  # noqa: B018 - imports the views now, not during the first request
    load_models()
    sweep.remove(sweep.old_temporary_files())  # This machine may have no worker to do it.
    token = first_administrator_token()
    connection.close()
    keep_saving_counts()
    keep_connections_fresh()
    sketches.keep_fresh()
    idling.shrink()
    idling.when_idle(idling.shrink)
    listener = listen(host, port)
    if settings.SLACK_BOT_TOKEN:
        from slack_bot.connection import connect_in_background  # Its library is an extra.

        connect_in_background()
    address = f"http://{_in_url('127.0.0.1' if host in EVERY_ADDRESS else host)}:{listener.getsockname()[1]}"
    print(f"Footnote is running at {address}", flush=True)
    if token:
        print(f"Create the first administrator at {settings.PUBLIC_URL or address}/setup/{token}", flush=True)
    config = uvicorn.Config(
        application,
        lifespan="off",
        ws="none",
        log_config=None,
        server_header=False,
        forwarded_allow_ips=settings.PROXIES,
        timeout_graceful_shutdown=GRACE_SECONDS,
    )
    uvicorn.Server(config).run([listener])


def _in_url(host: str) -> str:
    return f"[{host}]" if ":" in host else host


def _own_names() -> list[str]:
    addresses = [entry for entries in psutil.net_if_addrs().values() for entry in entries]
    numbers = [
        _in_url(entry.address) for entry in addresses if entry.family in (socket.AF_INET, socket.AF_INET6)
    ]
    return [*numbers, socket.gethostname(), f"{socket.gethostname()}.local"]
