"""The database as some release laid it out, and the way from one layout to another."""

from functools import cached_property
from typing import Self

from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Model

# Its migrations are plain SQL and cannot be undone, so its tables always stay at this release's layout.
JOB_QUEUE = "procrastinate"


class Layout:
    def __init__(self, migrations: set[tuple[str, str]]) -> None:
        self.migrations = {key for key in migrations if key[0] != JOB_QUEUE}
        self._loader = MigrationLoader(None)

    @classmethod
    def of_database(cls) -> Self:
        return cls(set(MigrationRecorder(connection).applied_migrations()))

    @property
    def is_newer(self) -> bool:
        return not self.migrations <= self._loader.graph.nodes.keys()

    @property
    def has_gaps(self) -> bool:
        parents = {
            parent.key for key in self.migrations for parent in self._loader.graph.node_map[key].parents
        }
        return any(app != JOB_QUEUE for app, _ in parents - self.migrations)

    @cached_property
    def models(self) -> list[type[Model]]:
        """One for each table, taken from the migrations, so that none can be forgotten."""
        registry = self._loader.graph.make_state(sorted(self.migrations)).apps
        every = registry.get_models(include_auto_created=True)
        return [model for model in every if model._meta.managed and not model._meta.proxy]

    def create_tables(self) -> None:
        """In a database that has none but the job queue's."""
        executor = MigrationExecutor(connection)
        leaves = executor.loader.graph.leaf_nodes()
        plan = [
            step
            for step in executor.migration_plan(leaves)
            if (step[0].app_label, step[0].name) in self.migrations
        ]
        executor.migrate(leaves, plan)

    def drop_tables(self) -> None:
        with connection.cursor() as cursor:
            cursor.execute(f"DROP TABLE {self.table_names()} CASCADE")
        MigrationRecorder(connection).migration_qs.exclude(app=JOB_QUEUE).delete()

    def table_names(self) -> str:
        return ", ".join(connection.ops.quote_name(model._meta.db_table) for model in self.models)


def migrate_forward() -> None:
    call_command("migrate", verbosity=0, skip_checks=True)
