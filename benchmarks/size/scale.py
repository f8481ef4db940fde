"""Search time, time to add a document, and vector recall, at 10,000, 100,000 and 1,000,000 chunks.

python -m benchmarks.size.scale SHARED FOLDER [--chunks 10000 ...] [--build-only]

The made-up corpora stay in FOLDER, and are used again. The largest takes about 12 GB.
"""

import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.shared import Shared, argument_parser, print_header, print_row


def measure(shared: Shared, folder: Path, chunks: int, build_only: bool) -> dict[str, float | str]:
    """Runs in a process of its own, since a process has one data folder."""
    os.environ["BENCHMARK_DATA_DIR"] = str(folder / str(chunks))
    from benchmarks.size.scale_measures import build_and_measure

    return build_and_measure(shared, folder / "seeds.pickle", chunks, build_only)


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--chunks", nargs="+", type=int, default=[10_000, 100_000, 1_000_000])
    parser.add_argument("--build-only", action="store_true")
    arguments = parser.parse_args()
    columns = {}
    for chunks in arguments.chunks:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as apart:
            job = apart.submit(
                measure, arguments.shared, arguments.folder.resolve(), chunks, arguments.build_only
            )
            columns[f"{chunks:,}"] = job.result()
    print_header("Chunks", *columns)
    for name in next(iter(columns.values())):
        print_row([name, *(figures[name] for figures in columns.values())])


if __name__ == "__main__":
    main()
