"""Scores search and answers on the evaluation sets, through the API, with default settings.

python -m benchmarks.quality SHARED [--keep FOLDER] [--sets wiki ...] [--measure search|answers]

With --keep, the sets stay in that data folder, and the next run does not ingest them again.
"""

import json
from pathlib import Path
from typing import Any

from benchmarks.product import serving
from benchmarks.shared import QUESTION_SETS, RENAMED, Shared, argument_parser


def measure(shared: Shared, product: Any, name: str, ask: bool) -> dict[str, Any]:
    score, folder = shared.tool("score"), shared.folder_of(name)
    known = {each["name"]: each["id"] for each in product.get("/collections?limit=100")["items"]}
    if name not in known:
        known[name] = product.post("/collections", name=name)["id"]
        score.ingest(product, known[name], shared.files_of(name))
    return score.score(product, folder, known[name], ask=ask, rename=name == RENAMED)


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--keep", type=Path, metavar="FOLDER")
    parser.add_argument("--sets", nargs="+", choices=QUESTION_SETS, default=QUESTION_SETS)
    parser.add_argument("--measure", nargs="+", choices=["search", "answers"], default=["search", "answers"])
    arguments = parser.parse_args()
    with serving(arguments.keep) as server:
        product = arguments.shared.tool("score").Product(server.url, server.new_key())
        for name in arguments.sets:
            for what in arguments.measure:
                figures = measure(arguments.shared, product, name, ask=what == "answers")
                print(name, what, json.dumps(figures), flush=True)


if __name__ == "__main__":
    main()
