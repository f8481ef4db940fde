"""Adding to the counters, and reading their sums."""

import datetime
from collections import defaultdict

from django.db import connection
from django.db.models import QuerySet, Sum
from django.utils import timezone

from foundation.counters.durations import bucket_of
from foundation.counters.models import Counter

DAYS_KEPT_APART = 90
_INSERT = f"INSERT INTO {Counter._meta.db_table} AS counter (day, name, label, bucket, value)"
_OR_ADD = "ON CONFLICT (day, name, label, bucket) DO UPDATE SET value = counter.value + excluded.value"


class Counts:
    def __init__(self) -> None:
        self._values: dict[tuple[str, str, float], float] = defaultdict(float)

    @classmethod
    def sum_of(cls, counters: QuerySet[Counter]) -> "Counts":
        counts = cls()
        for name, label, bucket, value in counters.values_list("name", "label", "bucket").annotate(
            Sum("value")
        ):
            counts.add(name, label, value, bucket)
        return counts

    def add(self, name: str, label: str = "", value: float = 1, bucket: float = 0) -> None:
        if value:
            self._values[name, label, bucket] += value

    def add_duration(self, name: str, label: str, seconds: float) -> None:
        self.add(name, label, seconds)
        self.add(name, label, 1, bucket_of(seconds))

    def merge(self, other: "Counts") -> None:
        for key, value in other._values.items():
            self._values[key] += value

    def labels(self, name: str) -> list[str]:
        return sorted({label for named, label, _ in self._values if named == name})

    def value(self, name: str, label: str = "") -> float:
        """For durations, their sum."""
        return self._values.get((name, label, 0), 0)

    def buckets(self, name: str, label: str) -> dict[float, float]:
        return {key[2]: count for key, count in self._values.items() if key[2] and key[:2] == (name, label)}

    def save(self) -> None:
        """Adds these to today's counters. Every process locks rows in the same order, so none deadlocks."""
        if rows := sorted((*key, float(value)) for key, value in self._values.items()):
            names, labels, buckets, values = zip(*rows, strict=True)
            with connection.cursor() as cursor:
                cursor.execute(
                    f"{_INSERT} SELECT %s, * FROM unnest(%s::text[], %s::text[], %s::float[], %s::float[]) {_OR_ADD}",
                    [
                        timezone.localdate(),
                        list(names),
                        list(labels),
                        list(map(float, buckets)),
                        list(values),
                    ],
                )


def fold_old_days() -> None:
    """Into one, so that the totals stay and the table stops growing."""
    oldest = timezone.localdate() - datetime.timedelta(days=DAYS_KEPT_APART)
    with connection.cursor() as cursor:
        cursor.execute(
            f"WITH gone AS (DELETE FROM {Counter._meta.db_table} WHERE day < %(oldest)s RETURNING *) {_INSERT} "
            f"SELECT %(oldest)s, name, label, bucket, sum(value) FROM gone GROUP BY name, label, bucket {_OR_ADD}",
            {"oldest": oldest},
        )
