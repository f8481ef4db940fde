"""Footnote beside the textbook recipe and Open WebUI, in one run: time to ingest, search and answer, and hits.

python -m benchmarks.side_by_side SHARED [--all] [--open-webui PROGRAM]

The recipe also needs `pip install PyPDF2`. Open WebUI needs an environment of its own.
"""

import json
import multiprocessing
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from typing import Any

from benchmarks.product import Server, serving
from benchmarks.shared import FIVE_FILINGS, HANDBOOKS, Shared, argument_parser, print_header, print_row

Figures = dict[str, Any]
TABLE_BYTES = (
    "from django.db import connection; cursor = connection.cursor();"
    "cursor.execute('SELECT sum(pg_total_relation_size(relid)) FROM pg_stat_user_tables');"
    "print(*cursor.fetchone())"
)
Sets = dict[str, list[str] | None]  # Each with the documents to take, or None for all.


def measure_recipe(shared: Shared, sets: Sets) -> dict[str, Figures]:
    recipe = shared.tool("recipe")
    models = recipe.Recipe()
    found = {name: recipe.measure(models, shared.folder_of(name), only) for name, only in sets.items()}
    return {name: figures | {"ready_s": figures["ingest_s"]} for name, figures in found.items()}


def measure_open_webui(shared: Shared, program: str, name: str, only: list[str] | None) -> Figures:
    command = [sys.executable, shared.tools / "open_webui_peer.py", program, shared.folder_of(name)]
    figures = json.loads(subprocess.check_output([*command, *(["--only", *only] if only else [])]))
    return {"ready_s": figures["ready_s"], "questions": figures}


def measure_footnote(shared: Shared, name: str, only: list[str] | None) -> Figures:
    """The server restarts before it answers, so that no answer finds its search cached."""
    score, folder = shared.tool("score"), shared.folder_of(name)
    with serving() as server:
        key, empty = server.new_key(), table_bytes(server)
        figures = score.score(score.Product(server.url, key), folder, only=only)
        figures["bytes"] = table_bytes(server) - empty
        server.process.terminate()
        server.process.wait()
        with serving(server.data_dir) as again:
            answers = score.score(score.Product(again.url, key), folder, figures["collection"], True, only)
            return figures | {"answer_s": answers["questions"]["p50_s"]}


def table_bytes(server: Server) -> int:
    return int(server.command("shell", "--no-imports", "--command", TABLE_BYTES))


def report(name: str, ours: Figures, others: dict[str, Figures]) -> None:
    every = [*others.values(), ours]
    print_header(name, *others, "Footnote")
    print_row(["Seconds until ready", *(figures["ready_s"] for figures in every)])
    for file in ("questions", "table-questions"):
        for measure in ("p50_s", "hit@1", "hit@5") if file in ours else ():
            cells = (figures[file][measure] if file in figures else "" for figures in every)
            print_row([f"{measure}, {ours[file]['questions']} {file}", *cells])
    print(
        f"\nFootnote: searchable in {ours['searchable_s']} s, a median answer in {ours['answer_s']} s, "
        f"{ours['bytes'] / 1e6:.1f} MB of tables and indexes. "
        f"Failed files: {ours['failed'] or 'none'}.\n"
    )


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--all", action="store_true", help="all the filings, and not only five")
    parser.add_argument("--open-webui", metavar="PROGRAM", help="the path of its command")
    arguments = parser.parse_args()
    shared, program = arguments.shared, arguments.open_webui
    sets: Sets = {"filings": None if arguments.all else FIVE_FILINGS} | dict.fromkeys(HANDBOOKS)
    ours = {name: measure_footnote(shared, name, only) for name, only in sets.items()}
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as apart:
        recipe = apart.submit(measure_recipe, shared, sets).result()
    for name, only in sets.items():
        peer = {"Open WebUI": measure_open_webui(shared, program, name, only)} if program else {}
        report(name, ours[name], {"Recipe": recipe[name]} | peer)


if __name__ == "__main__":
    main()
