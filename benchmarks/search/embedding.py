"""Late chunking and the query adapter, on the small sets.

python -m benchmarks.search.embedding SHARED

Ranks are by vector alone, within each set. The adapter moves from the English embedder to the multilingual one.
"""

import statistics
import time
from dataclasses import dataclass
from typing import Any

from benchmarks.in_process import database

# isort: split

import numpy as np
from django.conf import settings

from benchmarks.shared import Shared, argument_parser, print_header, print_row
from foundation import jobs
from foundation.inference.runtime import LATE, embed_query
from ingestion.index import vectors
from ingestion.models import Collection
from retrieval.vectors.adapters import fitted
from tests import library

SETS = ["everyday/clef", "everyday/agency", "wiki", "conversations"]


@dataclass
class Embedded:
    chunks: np.ndarray
    questions: np.ndarray
    cpu_seconds: float
    edit_cost: float  # How many chunks are embedded again, on average, when one is edited.


class Corpus:
    def __init__(self, shared: Shared, user: Any) -> None:
        self.metrics = shared.tool("metrics")
        self.documents, self.passages, self.questions = [], [], []
        for name in SETS:
            collection = Collection.objects.create(name=name, owner=user)
            for file_name, path in shared.files_of(name).items():
                library.queue(collection, file_name, path.read_bytes())
            library.run_jobs(jobs.READING)
            for document in collection.documents.all():
                chunks = list(document.chunk_set.chunks.all())
                self.documents.append((document.title, chunks))
                self.passages += [{"set": name, "document": document.name, "text": c.text} for c in chunks]
            asked = self.metrics.read_questions(shared.folder_of(name) / "questions.jsonl")
            self.questions += [question | {"set": name} for question in asked if question["evidence"]]
        self.same_set = np.equal.outer(
            *([one["set"] for one in some] for some in (self.questions, self.passages))
        )

    def embedded(self, model: str) -> Embedded:
        inputs = [
            one
            for title, chunks in self.documents
            for one in vectors.inputs_of(model, title, chunks).values()
        ]
        questions = np.array([embed_query(model, question["question"]) for question in self.questions])
        vectors.try_out(model)
        started = time.process_time()
        chunks = np.array(vectors.embed(model, inputs))
        edit_cost = statistics.mean(1 if isinstance(one, str) else len(one.section.texts) for one in inputs)
        return Embedded(chunks, questions, time.process_time() - started, edit_cost)

    def figures(self, questions: np.ndarray, chunks: np.ndarray, prefix: str = "") -> dict[str, float]:
        order = np.argsort(-np.where(self.same_set, questions @ chunks.T, -np.inf), axis=1)[:, :10]
        ranks = [
            self.metrics.first_hit(question, [self.passages[at] for at in best])
            for question, best in zip(self.questions, order, strict=True)
            if question["set"].startswith(prefix)
        ]
        return self.metrics.ranking_figures(ranks)


def compare_late_chunking(corpus: Corpus, early: Embedded, late: Embedded) -> None:
    print_header(f"{len(corpus.passages):,} chunks", "Each alone", "Late chunking")
    for name in dict.fromkeys(name.split("/")[0] for name in SETS):
        figures = [corpus.figures(one.questions, one.chunks, name) for one in (early, late)]
        for measure in ("hit@5", "mrr@10"):
            print_row(
                [
                    f"{name}, {figures[0]['questions']} questions, {measure}",
                    *(one[measure] for one in figures),
                ]
            )
    print_row(["CPU seconds", early.cpu_seconds, late.cpu_seconds])
    print_row(["Chunks embedded for an edit", float(early.edit_cost), float(late.edit_cost)])


def compare_adapter(corpus: Corpus, old: Embedded, new: Embedded) -> None:
    """Recovery is hit@10 through the adapter, beside that of the finished rebuild."""
    rebuilt = corpus.figures(new.questions, new.chunks)["hit@10"]
    print_header("Questions and chunks", "Hit@10", "Recovery")
    print_row(["Old and old", corpus.figures(old.questions, old.chunks)["hit@10"], ""])
    print_row(["New and new", rebuilt, ""])
    order = np.random.default_rng(0).permutation(len(old.chunks))
    for pairs in (50, 200, 500, 1000):
        adapter = fitted(old.chunks[order[:pairs]], new.chunks[order[:pairs]])
        hits = corpus.figures(new.questions @ adapter.T, old.chunks)["hit@10"]
        print_row([f"New and old, adapted on {pairs:,} chunks", hits, hits / rebuilt])


def main() -> None:
    shared = argument_parser(__doc__).parse_args().shared
    with database() as user:
        corpus = Corpus(shared, user)
    english = corpus.embedded(settings.EMBEDDER)
    compare_late_chunking(corpus, english, corpus.embedded(LATE + settings.EMBEDDER))
    print()
    compare_adapter(corpus, english, corpus.embedded(settings.MULTILINGUAL_EMBEDDER))


if __name__ == "__main__":
    main()
