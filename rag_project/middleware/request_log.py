"""Gives each request an id, a line in the log and a place in the counters."""

import logging
import re
import threading
import time
import uuid
from typing import Any

from django.db import Error, connection
from django.http import HttpResponseBase
from django.utils.deprecation import MiddlewareMixin

from foundation.counters.counting import Counts
from foundation.logs import request_id

SAVE_SECONDS = 5
_GIVEN_ID = re.compile(r"[A-Za-z0-9_-]{8,64}")
_AREAS = {"api": "api", "v1": "api", "mcp": "api", "admin": "admin"}

logger = logging.getLogger(__name__)
_unsaved, _lock = Counts(), threading.Lock()


class RequestLog(MiddlewareMixin):
    def process_request(self, request: Any) -> None:
        given = request.headers.get("X-Request-ID", "")  # By a proxy or a bot, for its own log.
        request_id.set(given if _GIVEN_ID.fullmatch(given) else uuid.uuid4().hex)
        request.started = time.perf_counter()

    def process_response(self, request: Any, response: HttpResponseBase) -> HttpResponseBase:
        response["X-Request-ID"] = request_id.get()
        # The pattern, since an address can hold a search or a secret link.
        route = request.resolver_match.route if request.resolver_match else None
        if route != "healthz":
            seconds, status = time.perf_counter() - request.started, response.status_code
            facts = {"method": request.method, "route": route, "status": status, "seconds": round(seconds, 4)}
            logger.info("Request", extra=facts)
            with _lock:
                _unsaved.add("responses", str(status))
                _unsaved.add_duration(
                    "response_seconds", _AREAS.get(request.path.split("/")[1], "portal"), seconds
                )
        return response


def keep_saving_counts() -> None:
    """In the background, so that no request waits for a write."""

    def save_forever() -> None:
        while True:
            time.sleep(SAVE_SECONDS)
            save_counts()
            connection.close()

    threading.Thread(target=save_forever, name="counters", daemon=True).start()


def save_counts() -> None:
    global _unsaved
    with _lock:
        counts, _unsaved = _unsaved, Counts()
    try:
        counts.save()
    except Error:
        with _lock:
            _unsaved.merge(counts)  # An outage is when they matter most.
