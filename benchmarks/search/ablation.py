"""MRR@10 with one stage alone, and with each idea switched off.

[BENCHMARK_DATA_DIR=FOLDER] python -m benchmarks.search.ablation SHARED [--sets wiki ...]

FOLDER may be the one that `benchmarks.quality --keep` filled.
"""

from benchmarks.in_process import database
from benchmarks.ranking import ingested, ranking_figures
from benchmarks.shared import QUESTION_SETS, argument_parser, print_header, print_row
from ingestion.models import Collection
from retrieval.ideas import ALL_IDEAS, Idea

STAGES = {Idea.KEYWORD, Idea.VECTOR, Idea.RERANK}
VARIANTS = {
    "Keyword alone": frozenset({Idea.KEYWORD}),
    "Vector alone": frozenset({Idea.VECTOR}),
    "Fused": frozenset({Idea.KEYWORD, Idea.VECTOR}),
    "Fused and reranked": frozenset(STAGES),
    "Everything": ALL_IDEAS,
    **{f"Without `{idea}`": ALL_IDEAS - {idea} for idea in Idea if idea is not Idea.REWRITING},
}


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--sets", nargs="+", choices=QUESTION_SETS, default=QUESTION_SETS)
    arguments = parser.parse_args()
    shared, columns = arguments.shared, {}
    with database() as user:
        for name in arguments.sets:
            collection = Collection.objects.filter(name=name).first()
            collection = collection or ingested(
                shared, name, Collection.objects.create(name=name, owner=user)
            )
            for file in sorted(shared.folder_of(name).glob("*questions.jsonl")):
                figures = ranking_figures(shared, name, file, collection, list(VARIANTS.values()))
                columns[f"{name} {file.stem}"] = [each["mrr@10"] for each in figures]
    print_header("MRR@10", *columns)
    for row in zip(VARIANTS, *columns.values(), strict=True):
        print_row(row)


if __name__ == "__main__":
    main()
