"""Search quality for several chunk sizes and overlaps.

python -m benchmarks.search.chunk_sizes SHARED [--set wiki]
"""

from benchmarks.in_process import database
from benchmarks.ranking import ingested, ranking_figures
from benchmarks.shared import QUESTION_SETS, argument_parser, print_header, print_row
from ingestion.models import Chunk, Collection

SIZES = [(128, 25), (200, 25), (320, 0), (320, 25), (512, 25)]
MEASURES = ("hit@1", "hit@5", "mrr@10")


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--set", choices=QUESTION_SETS, default="wiki")
    arguments = parser.parse_args()
    shared, name = arguments.shared, arguments.set
    with database() as user:
        print_header("Tokens", "Overlap", "Chunks", *MEASURES)
        for size, overlap in SIZES:
            collection = Collection.objects.create(name=f"{name} {size} {overlap}", owner=user)
            collection.chunking_rules.create(size=size, overlap=overlap)
            file = shared.folder_of(name) / "questions.jsonl"
            [figures] = ranking_figures(shared, name, file, ingested(shared, name, collection))
            chunks = Chunk.objects.filter(chunk_set__live_document__collection=collection).count()
            print_row([size, f"{overlap}%", chunks, *(figures[measure] for measure in MEASURES)])


if __name__ == "__main__":
    main()
