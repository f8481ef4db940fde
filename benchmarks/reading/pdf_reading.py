"""Table accuracy and CPU time of the PDF reader, beside PyMuPDF's own Markdown conversion.

python -m benchmarks.reading.pdf_reading SHARED [--every N]
"""

import json
import statistics
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from types import ModuleType

import pymupdf

from benchmarks.shared import argument_parser
from ingestion.readers.pdf import assemble, inspect, read_pages
from ingestion.text.blocks import as_markdown

Reader = Callable[[Path, Sequence[int]], str]


def read_with_footnote(path: Path, numbers: Sequence[int]) -> str:
    return as_markdown(assemble(read_pages(path, numbers)).blocks)


def read_with_pymupdf(path: Path, numbers: Sequence[int]) -> str:
    # Without OCR, which is timed on its own.
    with pymupdf.open(path) as document:
        return document.to_markdown(pages=[number - 1 for number in numbers], use_ocr=False)


def table_f1(read: Reader, folder: Path, metrics: ModuleType) -> float:
    scores = []
    for path in metrics.documents_in(folder):
        truth = json.loads((folder / "truth" / f"{path.stem}.json").read_bytes())
        text = read(path, range(1, inspect(path)[0] + 1))
        scores.append(metrics.table_f1(truth, metrics.markdown_grids(text)))
    return statistics.mean(scores)


def cpu_ms_per_page(read: Reader, samples: dict[Path, range]) -> float:
    started = time.process_time()
    for path, numbers in samples.items():
        read(path, numbers)
    return 1000 * (time.process_time() - started) / sum(map(len, samples.values()))


def sampled(paths: list[Path], every: int) -> dict[Path, range]:
    """Every n-th page of the whole set, so that cover pages count no more than others."""
    samples, before = {}, 0
    for path in paths:
        count = inspect(path)[0]
        if numbers := range(-before % every + 1, count + 1, every):
            samples[path] = numbers
        before += count
    return samples


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument(
        "--every", type=int, default=1, metavar="N", help="time every n-th page of the filings"
    )
    arguments = parser.parse_args()
    metrics, data = arguments.shared.tool("metrics"), arguments.shared.data
    samples = sampled(metrics.documents_in(data / "filings"), arguments.every)
    print(f"| Reader | Table F1 | CPU ms a page, on {sum(map(len, samples.values()))} pages of filings |")
    print("|---|---|---|")
    for name, read in (("Footnote", read_with_footnote), ("PyMuPDF to_markdown", read_with_pymupdf)):
        score = table_f1(read, data / "tables", metrics)  # First, so that loading a model is not timed.
        print(f"| {name} | {score:.3f} | {cpu_ms_per_page(read, samples):.1f} |", flush=True)


if __name__ == "__main__":
    main()
