"""Deletes rows while others are still adding rows that refer to them."""

import time

from django.db import IntegrityError, OperationalError, connection, transaction
from django.db.models import QuerySet
from psycopg import errors

TRIES = 100
PAUSE_SECONDS = 0.1
PATIENCE = "300ms"  # Well under the second after which Postgres would end one side of a deadlock.


@transaction.atomic
def delete_whole(rows: QuerySet, *referred_to: QuerySet) -> None:
    """Django first collects what refers to the rows, and would fail on anything that arrived after that.

    `referred_to` are the rows, among all that go, to which such additions are frequent. Once they are locked,
    it is the addition that fails. For any other addition, and for a lock that is taken, this starts again.
    """
    for tries_left in reversed(range(TRIES)):
        try:
            with transaction.atomic(), connection.cursor() as cursor:
                cursor.execute(f"SET LOCAL lock_timeout = '{PATIENCE}'")
                for locked in (rows, *referred_to):
                    list(locked.select_for_update(of=["self"]).order_by().values_list("pk"))
                rows.all().delete()
                connection.check_constraints()
                cursor.execute("SET LOCAL lock_timeout TO DEFAULT")
            return
        except (IntegrityError, OperationalError) as error:
            passing = (errors.ForeignKeyViolation, errors.LockNotAvailable, errors.DeadlockDetected)
            if not (tries_left and isinstance(error.__cause__, passing)):
                raise
            time.sleep(PAUSE_SECONDS)
