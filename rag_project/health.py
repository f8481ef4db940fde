"""Whether the web process can answer, and its way back after the database has restarted."""

import threading
import time

from django.db import DatabaseError, connection
from django.http import HttpRequest, JsonResponse

from foundation.outages import DatabaseUnavailable
from rag_project.api import error_response

CHECK_SECONDS = 2


def healthz(request: HttpRequest) -> JsonResponse:
    """The server listens only once its models are loaded, which leaves the database to ask about."""
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except DatabaseError:
        error = DatabaseUnavailable()
        return error_response(error.status, error.code, error.message)
    return JsonResponse({"status": "ok"})


def keep_connections_fresh() -> None:
    """Left to itself, the pool finds dead connections one by one, and doubles a request's wait with each."""
    pool = connection.pool  # type: ignore[attr-defined]

    def check_forever() -> None:
        while True:
            time.sleep(CHECK_SECONDS)
            pool.check()

    threading.Thread(target=check_forever, daemon=True).start()
