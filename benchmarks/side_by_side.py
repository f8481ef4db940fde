"""Footnote beside the textbook recipe, in one run: time to ingest, search and answer, and hit@5.

python -m benchmarks.side_by_side SHARED [--all]

The recipe also needs `pip install PyPDF2`.
"""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from typing import Any

from benchmarks.product import Server, serving
from benchmarks.shared import FIVE_FILINGS, Shared, argument_parser, print_header, print_row

Figures = dict[str, Any]
QUESTION_FILES = ("questions", "table-questions")
TABLE_BYTES = (
    "from django.db import connection; cursor = connection.cursor();"
    "cursor.execute('SELECT sum(pg_total_relation_size(relid)) FROM pg_stat_user_tables');"
    "print(*cursor.fetchone())"
)


def measure_recipe(shared: Shared, only: list[str] | None) -> Figures:
    recipe = shared.tool("recipe")
    return recipe.measure(recipe.Recipe(), shared.data / "filings", only)


def measure_footnote(shared: Shared, only: list[str] | None) -> tuple[Figures, Figures]:
    """Searches and answers. The server restarts between them, so that no answer finds its search cached."""
    score, folder = shared.tool("score"), shared.data / "filings"
    with serving() as server:
        key, empty = server.new_key(), table_bytes(server)
        searches = score.score(score.Product(server.url, key), folder, only=only)
        searches["bytes"] = table_bytes(server) - empty
        server.process.terminate()
        server.process.wait()
        with serving(server.data_dir) as again:
            product = score.Product(again.url, key)
            return searches, score.score(product, folder, searches["collection"], ask=True, only=only)


def table_bytes(server: Server) -> int:
    return int(server.command("shell", "--no-imports", "--command", TABLE_BYTES))


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--all", action="store_true", help="all the filings, and not only five")
    arguments = parser.parse_args()
    shared, only = arguments.shared, None if arguments.all else FIVE_FILINGS
    searches, answers = measure_footnote(shared, only)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as apart:
        recipe = apart.submit(measure_recipe, shared, only).result()

    times = {stage: (recipe["ingest_s"], searches[f"{stage}_s"]) for stage in ("searchable", "ready")}
    for file in QUESTION_FILES:
        times[f"median search, {file}"] = recipe[file]["p50_s"], searches[file]["p50_s"]
        times[f"median answer, {file}"] = recipe[file]["p50_s"], answers[file]["p50_s"]
    print_header(f"{searches['pages']} pages", "Recipe", "Footnote", "Times faster")
    for name, (theirs, ours) in times.items():
        print_row([f"Seconds: {name}", theirs, ours, f"{theirs / ours:.1f}"])
    for file in QUESTION_FILES:
        print_row(
            [f"Hit@5, {recipe[file]['questions']} {file}", recipe[file]["hit@5"], searches[file]["hit@5"], ""]
        )
    print(f"\nTables and indexes: {searches['bytes'] / searches['pages'] / 1000:.1f} MB for 1,000 pages.")
    print(f"Failed files: {searches['failed'] or 'none'}.")


if __name__ == "__main__":
    main()
