"""How long sixteen small files take to be ready, alone and during someone else's import; then idle memory.

python -m benchmarks.stress.small_upload SHARED

Memory needs Linux. It is taken after some questions, once the readers have had time to leave.
"""

import statistics
import time
from typing import Any

from benchmarks.product import serving
from benchmarks.shared import FIVE_FILINGS, Shared, argument_parser, print_header, print_row
from benchmarks.stress.faults import QUIET
from benchmarks.stress.load import megabytes
from benchmarks.stress.processes import Processes
from ingestion.sandbox import pool

SMALL_FILES = 16
ROUNDS = 2


def seconds_until_ready(shared: Shared, product: Any) -> tuple[float, str]:
    paths = sorted(shared.files_of("everyday/clef").values(), key=lambda path: path.stat().st_size)
    collection, started = product.new_collection("Small"), time.perf_counter()
    for path in paths[-SMALL_FILES:]:
        product.upload(collection, path.name, path.read_bytes())
    while any(document["status"] != "ready" for document in product.documents(collection)):
        time.sleep(0.1)
    return time.perf_counter() - started, collection


def main() -> None:
    shared = argument_parser(__doc__).parse_args().shared
    score = shared.tool("score")
    with serving(settings=QUIET) as server:
        importer, other = (
            score.Product(server.url, server.command("apikey", name)) for name in ("importer", "other")
        )
        _, asked = seconds_until_ready(shared, other)  # Loads the worker's model.
        alone = statistics.mean(seconds_until_ready(shared, other)[0] for _ in range(ROUNDS))
        large = importer.new_collection("Large")
        for path in shared.tool("metrics").documents_in(shared.data / "filings", FIVE_FILINGS):
            importer.upload(large, path.name, path.read_bytes())
        during = [seconds_until_ready(shared, other)[0] for _ in range(ROUNDS)]
        assert any(document["status"] != "ready" for document in importer.documents(large)), (
            "The import was over."
        )
        importer.wait(large, "ready")
        print_header("Seconds", "Alone", "While the import is read", "While it is embedded")
        print_row([f"{SMALL_FILES} small files", alone, *during])

        for question in shared.tool("metrics").read_questions(shared.data / "everyday/clef/questions.jsonl")[
            :8
        ]:
            other.post("/ask", question=question["question"], collections=[asked])
        time.sleep(pool.IDLE_SECONDS * 1.25)
        processes = Processes(server)
        print_header("Idle", "Web", "Worker", "Postgres", "All")
        groups = processes.web(), processes.workers(), processes.postgres(), processes.all()
        print_row(["MB", *(round(megabytes(group)) for group in groups)])


if __name__ == "__main__":
    main()
