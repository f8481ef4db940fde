"""Rows go out and in as COPY's text, which every major version of Postgres reads and any role may use."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import IO

from django.db import connection
from django.db.models import Model

from operations.transfer.archive import TableEntry
from operations.transfer.layouts import Layout

# Sessions and failed sign-ins are signed with the secret key, which stays with its database.
LEFT_OUT = {"accounts_attempt", "django_session"}


@dataclass(frozen=True)
class ExportedTable:
    name: str
    columns: list[str]
    counter: str | None = None  # The column that a sequence fills.
    selection: str = ""

    def write_to(self, file: IO[bytes]) -> TableEntry:
        statement = (
            f"COPY (SELECT {_listed(self.columns)} FROM {_listed([self.name])} {self.selection}) TO STDOUT"
        )
        with connection.cursor() as cursor, connection.wrap_database_errors:
            # The server's own settings could make dates ambiguous, or round numbers.
            cursor.execute(
                "SET LOCAL DateStyle = ISO; SET LOCAL IntervalStyle = postgres; SET LOCAL extra_float_digits = 3"
            )
            with cursor.copy(statement) as copy:
                for row in copy:
                    file.write(row)
            return TableEntry(columns=self.columns, rows=cursor.rowcount, last_id=self._last_id())

    def load(self, entry: TableEntry, pieces: Iterable[bytes]) -> int:
        """Returns how many rows there were. The entry must have this table's columns, in any order."""
        with connection.cursor() as cursor, connection.wrap_database_errors:
            with cursor.copy(f"COPY {_listed([self.name])} ({_listed(entry.columns)}) FROM STDIN") as copy:
                for piece in pieces:
                    copy.write(piece)
            rows = cursor.rowcount
            if self.counter:
                # Not merely past the highest id: logs and jobs name deleted rows, and must not meet new ones.
                highest = f"SELECT max({_listed([self.counter])}) FROM {_listed([self.name])}"
                cursor.execute(
                    f"SELECT setval(pg_get_serial_sequence(%s, %s), greatest(%s, ({highest})))",
                    [_listed([self.name]), self.counter, entry.last_id],
                )
        return rows

    def _last_id(self) -> int | None:
        if not self.counter:
            return None
        with connection.cursor() as cursor:
            cursor.execute(
                "SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, %s))",
                [_listed([self.name]), self.counter],
            )
            return cursor.fetchone()[0]


# Some work is recorded nowhere else, such as reading a document again after a correction. Jobs start afresh.
# These columns are part of the format, since no migration of Footnote's defines them.
JOBS = ExportedTable(
    "procrastinate_jobs",
    ["queue_name", "task_name", "priority", "lock", "args"],
    selection="WHERE status IN ('todo', 'doing') AND NOT abort_requested ORDER BY id",
)


def tables_of(layout: Layout) -> list[ExportedTable]:
    return [*(_table(model) for model in layout.models if model._meta.db_table not in LEFT_OUT), JOBS]


def _table(model: type[Model]) -> ExportedTable:
    fields = [field for field in model._meta.local_fields if field.column and not field.generated]
    counter = model._meta.auto_field
    return ExportedTable(
        model._meta.db_table, [str(field.column) for field in fields], counter.column if counter else None
    )


def _listed(names: list[str]) -> str:
    return ", ".join(map(connection.ops.quote_name, names))
