from django.db import DatabaseError, connection
from django.http import HttpRequest, JsonResponse


def healthz(request: HttpRequest) -> JsonResponse:
    """The server listens only once its models are loaded, which leaves the database to ask about."""
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except DatabaseError:
        return JsonResponse(
            {"code": "database_unavailable", "message": "The database does not answer."}, status=503
        )
    return JsonResponse({"status": "ok"})
