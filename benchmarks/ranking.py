"""Ranks of the evidence for a set's questions, found by calling search directly."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.shared import Shared
from ingestion.models import Collection
from retrieval.filters import Filters
from retrieval.ideas import ALL_IDEAS, Idea
from retrieval.scope import scope_for
from retrieval.search import search
from tests import library


def ingested(shared: Shared, name: str, collection: Collection) -> Collection:
    for file_name, path in shared.files_of(name).items():
        library.add(collection, file_name, path.read_bytes())
    return collection


def ranking_figures(
    shared: Shared,
    name: str,
    file: Path,
    collection: Collection,
    variants: Sequence[frozenset[Idea]] = (ALL_IDEAS,),
) -> list[dict[str, float]]:
    """For each variant. They share the models' caches, so nothing here may be timed."""
    by_variant = zip(*_ranks(shared, name, file, collection, variants), strict=True)
    return [shared.tool("metrics").ranking_figures(ranks) for ranks in by_variant]


def _ranks(
    shared: Shared, name: str, file: Path, collection: Collection, variants: Sequence[frozenset[Idea]]
) -> Iterator[list[int | None]]:
    metrics, files = shared.tool("metrics"), shared.files_of(name)
    ids = {files[document.name].name: document.id for document in collection.documents.all()}
    for question in metrics.questions_about(file, ids):
        if question["evidence"]:
            filters = Filters(documents=[ids[question["within"]]] if "within" in question else [])
            scope = scope_for(collection.owner, [collection.id], filters)
            found = (search(scope, question["question"], ideas=ideas).passages for ideas in variants)
            yield [
                metrics.first_hit(
                    question, [vars(p) | {"document": files[p.document].name} for p in passages]
                )
                for passages in found
            ]
