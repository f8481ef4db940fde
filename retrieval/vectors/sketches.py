"""A few bits for each dimension of every vector, in memory. They tell which vectors are worth an exact look.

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
from psycopg import ServerCursor

from foundation.database.connection import snapshot
from ingestion.models import ChunkSet
from retrieval.extent import Extent

FEWEST_CHUNKS = 30_000  # Fewer are scanned as quickly.
REFRESH_SECONDS = 60
LIFETIME = datetime.timedelta(hours=1)  # It is then made anew, without what has been deleted.
LONGEST_COMMIT = datetime.timedelta(minutes=1)  # From the time that vectors are stamped with.
# So that their arrays stay in the CPU's cache.
SIGNS_AT_ONCE, VECTORS_AT_ONCE = 2**14, 2**9
MIDDLE_LEVEL = 7.5  # Of the sixteen that four bits have.

_CENTER = """
    SELECT avg(vector)::real[] FROM (SELECT vector FROM ingestion_embedding WHERE embedder_id = %s LIMIT 20000) AS few
"""
_VECTORS = "SELECT {} FROM ingestion_embedding WHERE embedder_id = %s AND {}"
_PACKED = "int8send(chunk_set_id) || int4send(position) || halfvec_send(vector)"

logger = logging.getLogger(__name__)


class Rows(NamedTuple):
    """The last axis of each has one entry for each vector."""

    chunk_sets: np.ndarray
    positions: np.ndarray
    distances: np.ndarray  # From the center.
    signs: np.ndarray  # The side of the center that it lies on in each dimension, in words of 64 bits.
    levels: np.ndarray  # How far from it, in four bits for each dimension.
    steps: np.ndarray  # From one level to the next.

    def where(self, kept: np.ndarray) -> "Rows":
        return Rows(*(column.compress(kept, axis=-1) for column in self))


@dataclass(frozen=True)
class Sketch:
    # Most embedders crowd their vectors into a narrow cone, where the signs themselves are all alike.
    center: np.ndarray
    rows: Rows
    made_at: datetime.datetime
    complete_until: datetime.datetime

    def rough_scores(self, query: np.ndarray) -> np.ndarray:
        """Each vector's cosine with the query, less a constant, by the signs alone."""
        away = (query - self.center).astype(np.float32)
        # Where the query lies near the center, a sign tells more of chance than of likeness.
        telling = np.abs(away) >= np.median(np.abs(away))
        signs, mask = (_words(bits[None]) for bits in (away > 0, telling))
        # Signs keep that much less of a product than values.
        scale = float(np.abs(away[telling]).mean()) * (np.pi / 2 / len(away)) ** 0.5
        scores = np.empty_like(self.rows.distances)
        for part in _parts(len(scores), SIGNS_AT_ONCE):
            differing, distances = self.rows.signs[:, part] ^ signs, self.rows.distances[part]
            differing &= mask
            counts = np.bitwise_count(differing).sum(axis=0, dtype=np.uint16).astype(np.float32)
            scores[part] = distances * (scale * int(telling.sum()) - 2 * scale * counts - distances / 2)
        return scores

    def fine_scores(self, query: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """The same for some rows, by their levels."""
        away = _even((query - self.center).astype(np.float32))
        low, high = np.split(away, 2)
        along = np.empty(len(rows), np.float32)
        for part in _parts(len(rows), VECTORS_AT_ONCE):
            levels = self.rows.levels[rows[part]].view(np.uint8).reshape(-1, len(low))
            along[part] = (levels & 15).astype(np.float32) @ low + (levels >> 4).astype(np.float32) @ high
        return (
            self.rows.steps[rows] * (along - MIDDLE_LEVEL * away.sum()) - self.rows.distances[rows] ** 2 / 2
        )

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
            every_set = list(ChunkSet.objects.values_list("id", flat=True))
            rows = _read(embedder, np.array(center), every_set)
            by_embedder[embedder] = Sketch(np.array(center), rows, now, now - LONGEST_COMMIT)


def _caught_up(sketch: Sketch, embedder: int, until: datetime.datetime) -> Sketch:
    rows = sketch.rows
    if newer := sketch.newer_sets():
        rows = _joined(rows.where(~np.isin(rows.chunk_sets, newer)), _read(embedder, sketch.center, newer))
    return replace(sketch, rows=rows, complete_until=until)


def _read(embedder: int, center: np.ndarray, chunk_sets: list[int]) -> Rows:
    """Into arrays of the full size, since the memory of many small ones would never be given back."""
    condition = Extent.of(chunk_sets).condition
    # Django's cursors would have every vector written out as text.
    with snapshot(), connection.wrap_database_errors, ServerCursor(connection.connection, "all") as cursor:
        count = _fetch(_VECTORS.format("count(*)", condition), embedder)
        rows = Rows(*(np.empty((*like.shape[:-1], count), like.dtype) for like in _unpacked(b"", center)))
        cursor.execute(_VECTORS.format(_PACKED, condition), [embedder], binary=True)
        for part in _parts(count, VECTORS_AT_ONCE):
            packed = b"".join(row for [row] in cursor.fetchmany(VECTORS_AT_ONCE))
            for column, values in zip(rows, _unpacked(packed, center), strict=True):
                column[..., part] = values
    return rows


def _unpacked(packed: bytes, center: np.ndarray) -> Rows:
    header = [("chunk_set", ">i8"), ("position", ">i4"), ("dimensions", ">i2"), ("unused", ">i2")]
    rows = np.frombuffer(packed, [*header, ("vector", ">f2", len(center))])
    away = rows["vector"].astype(np.float32) - center.astype(np.float32)
    return Rows(rows["chunk_set"].astype(np.int64), rows["position"].astype(np.int32), *_coded(away))


def _coded(away: np.ndarray) -> tuple[np.ndarray, ...]:
    """The other columns of `Rows`. Each vector has its own step, so that none of its values is cut off."""
    distances, reach = np.linalg.norm(away, axis=1), np.abs(away).max(axis=1, keepdims=True)
    levels = (_even(away) * (7.99 / np.maximum(reach, 1e-9)) + 8).astype(np.uint8)
    steps = distances / np.linalg.norm(levels - np.float32(MIDDLE_LEVEL), axis=1)
    low, high = np.split(levels, 2, axis=1)
    return distances, _words(away > 0), (low | high << 4).view(f"V{low.shape[1]}")[:, 0], steps


def _even(values: np.ndarray) -> np.ndarray:
    """Two dimensions share a byte."""
    return np.insert(values, 0, 0, axis=-1) if values.shape[-1] % 2 else values


def _words(bits: np.ndarray) -> np.ndarray:
    """From a row of bits for each vector, to a column of words."""
    packed = np.packbits(bits, axis=1)
    return np.ascontiguousarray(np.pad(packed, [(0, 0), (0, -packed.shape[1] % 8)]).view(np.uint64).T)


def _parts(count: int, size: int) -> Iterator[slice]:
    return (slice(start, start + size) for start in range(0, count, size))


def _joined(*parts: Rows) -> Rows:
    return Rows(*(np.concatenate(columns, axis=-1) for columns in zip(*parts, strict=True)))


def _fetch(statement: str, *arguments: int | str) -> Any:
    with connection.cursor() as cursor:
        cursor.execute(statement, arguments)
        return cursor.fetchone()[0]
