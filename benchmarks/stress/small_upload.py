"""How long sixteen small files take to be ready, alone and during someone else's import.

python -m benchmarks.stress.small_upload SHARED
"""

import statistics
import time
from typing import Any

from benchmarks.product import serving
from benchmarks.shared import FIVE_FILINGS, Shared, argument_parser, print_header, print_row
from benchmarks.stress.faults import QUIET

SMALL_FILES = 16
ROUNDS = 2


def seconds_until_ready(shared: Shared, product: Any) -> float:
    paths = sorted(shared.files_of("everyday/clef").values(), key=lambda path: path.stat().st_size)
    collection, started = product.new_collection("Small"), time.perf_counter()
    for path in paths[-SMALL_FILES:]:
        product.upload(collection, path.name, path.read_bytes())
    while any(document["status"] != "ready" for document in product.documents(collection)):
        time.sleep(0.1)
    return time.perf_counter() - started


def main() -> None:
    shared = argument_parser(__doc__).parse_args().shared
    score = shared.tool("score")
    with serving(settings=QUIET) as server:
        importer, other = (
            score.Product(server.url, server.command("apikey", name)) for name in ("importer", "other")
        )
        seconds_until_ready(shared, other)  # Loads the worker's model.
        alone = statistics.mean(seconds_until_ready(shared, other) for _ in range(ROUNDS))
        large = importer.new_collection("Large")
        for path in shared.tool("metrics").documents_in(shared.data / "filings", FIVE_FILINGS):
            importer.upload(large, path.name, path.read_bytes())
        during = [seconds_until_ready(shared, other) for _ in range(ROUNDS)]
        assert any(document["status"] != "ready" for document in importer.documents(large)), (
            "The import was over."
        )
        importer.wait(large, "ready")
        print_header("Seconds", "Alone", "While the import is read", "While it is embedded")
        print_row([f"{SMALL_FILES} small files", alone, *during])


if __name__ == "__main__":
    main()
