"""One bit for each dimension of every vector, in memory. It tells which vectors are worth an exact look.

A sketch only ever saves time. A process that has none scans all the vectors, and what was embedded after a
sketch was made is scanned too.
"""

import datetime
import logging
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, NoReturn

import numpy as np
from django.db import Error, connection
from django.db.models import Sum

from ingestion.index.backfill import vector_text
from ingestion.models import ChunkSet
from retrieval.extent import array_text

FEWEST_CHUNKS = 30_000  # Fewer are scanned as quickly.
REFRESH_SECONDS = 60
LIFETIME = datetime.timedelta(hours=1)  # It is then made anew, without what has been deleted.
LONGEST_COMMIT = datetime.timedelta(minutes=1)  # From the time that vectors are stamped with.
SETS_AT_ONCE = 5000
ROWS_AT_ONCE = 2**14  # So that their arrays stay in the CPU's cache.

_CENTER = """
    SELECT avg(vector)::real[] FROM (SELECT vector FROM ingestion_embedding WHERE embedder_id = %s LIMIT 20000) AS few
"""
_SIGNS = """
    SELECT string_agg(
        int8send(chunk_set_id) || int4send(position) || float4send(l2_norm(away)::real)
        || bit_send(binary_quantize(away)), ''
    ) FROM (
        SELECT chunk_set_id, position, vector - %s::halfvec AS away FROM ingestion_embedding
        WHERE embedder_id = %s AND chunk_set_id = ANY(%s::bigint[]) OFFSET 0
    ) AS centered
"""

logger = logging.getLogger(__name__)


class Rows(NamedTuple):
    """The last axis of each has one entry for each vector."""

    chunk_sets: np.ndarray
    positions: np.ndarray
    distances: np.ndarray  # From the center.
    signs: np.ndarray  # The side of the center that it lies on in each dimension, in words of 64 bits.

    def where(self, kept: np.ndarray) -> "Rows":
        return Rows(*(column.compress(kept, axis=-1) for column in self))


@dataclass(frozen=True)
class Sketch:
    # Most embedders crowd their vectors into a narrow cone, where the signs themselves are all alike.
    center: np.ndarray
    rows: Rows
    made_at: datetime.datetime
    complete_until: datetime.datetime

    def estimates(self, query: np.ndarray) -> np.ndarray:
        """Each vector's cosine with the query, roughly, and less a constant."""
        away = query - self.center
        step = 0.7 * float(np.sqrt(np.mean(away**2))) or 1  # Suits four levels of a bell curve.
        levels = np.minimum(np.rint(np.abs(away) / step), 3).astype(np.uint8)
        signs, ones, twos = (_words(np.packbits(bits)[None]) for bits in (away > 0, levels & 1, levels >> 1))
        scale = step * (np.pi / 2 / len(away)) ** 0.5  # Signs keep that much less of a product than values.
        estimates = np.empty_like(self.rows.distances)
        for start in range(0, len(estimates), ROWS_AT_ONCE):
            part = slice(start, start + ROWS_AT_ONCE)
            differing, distances = self.rows.signs[:, part] ^ signs, self.rows.distances[part]
            counts = np.bitwise_count(differing & ones) + 2 * np.bitwise_count(differing & twos)
            along = scale * (int(levels.sum()) - 2 * counts.sum(axis=0, dtype=np.uint16).astype(np.float32))
            estimates[part] = distances * (along - distances / 2)
        return estimates

    def newer_sets(self) -> list[int]:
        """Those whose vectors it may lack."""
        return list(ChunkSet.objects.filter(embedded_at__gt=self.complete_until).values_list("id", flat=True))


by_embedder: dict[int, Sketch] = {}


def keep_fresh() -> None:
    def refresh_forever() -> NoReturn:
        while True:
            try:
                refresh()
            except Error as error:
                logger.warning("The sketches of the vectors were not refreshed. %s", error)
            connection.close()
            time.sleep(REFRESH_SECONDS)

    threading.Thread(target=refresh_forever, name="sketches", daemon=True).start()


def refresh() -> None:
    """Sketches the vectors of each embedder that has many in use."""
    sizes = ChunkSet.objects.values_list("live_document__collection__embedder").annotate(Sum("chunk_count"))
    wanted = {embedder for embedder, chunks in sizes if embedder and chunks >= FEWEST_CHUNKS}
    for embedder in by_embedder.keys() - wanted:
        del by_embedder[embedder]
    for embedder in wanted:
        sketch, now = by_embedder.get(embedder), _fetch("SELECT clock_timestamp()")
        if sketch and now - sketch.made_at < LIFETIME:
            by_embedder[embedder] = _caught_up(sketch, embedder, now - LONGEST_COMMIT)
        elif center := _fetch(_CENTER, embedder):
            every_set = list(ChunkSet.objects.order_by("id").values_list("id", flat=True))
            rows = _joined(*_read(embedder, np.array(center), every_set))
            by_embedder[embedder] = Sketch(np.array(center), rows, now, now - LONGEST_COMMIT)


def _caught_up(sketch: Sketch, embedder: int, until: datetime.datetime) -> Sketch:
    rows = sketch.rows
    if newer := sketch.newer_sets():
        rows = _joined(rows.where(~np.isin(rows.chunk_sets, newer)), *_read(embedder, sketch.center, newer))
    return replace(sketch, rows=rows, complete_until=until)


def _read(embedder: int, center: np.ndarray, chunk_sets: list[int]) -> Iterator[Rows]:
    header = [("chunk_set", ">i8"), ("position", ">i4"), ("distance", ">f4"), ("dimensions", ">i4")]
    layout = np.dtype([*header, ("signs", "u1", (-(-len(center) // 8),))])
    for start in range(0, len(chunk_sets), SETS_AT_ONCE):
        ids = array_text(chunk_sets[start : start + SETS_AT_ONCE])
        rows = np.frombuffer(_fetch(_SIGNS, vector_text(center), embedder, ids) or b"", layout)
        yield Rows(
            rows["chunk_set"].astype(np.int64),
            rows["position"].astype(np.int32),
            rows["distance"].astype(np.float32),
            _words(rows["signs"]),
        )


def _words(packed: np.ndarray) -> np.ndarray:
    """From a row of bytes for each vector, to a column of words."""
    return np.ascontiguousarray(np.pad(packed, [(0, 0), (0, -packed.shape[1] % 8)]).view(np.uint64).T)


def _joined(*parts: Rows) -> Rows:
    return Rows(*(np.concatenate(columns, axis=-1) for columns in zip(*parts, strict=True)))


def _fetch(statement: str, *arguments: int | str) -> Any:
    with connection.cursor() as cursor:
        cursor.execute(statement, arguments)
        return cursor.fetchone()[0]
