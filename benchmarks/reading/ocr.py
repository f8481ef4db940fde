"""How well and how fast scans are read, beside bare Tesseract.

python -m benchmarks.reading.ocr SHARED [--sample 5] [--engine tesseract]
"""

import os
import resource
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Collection
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import cycle
from pathlib import Path

from PIL import Image

from benchmarks.shared import argument_parser
from ingestion.ocr.engine import ENGINES, RAPIDOCR, TESSERACT, recognize
from ingestion.readers import page_images
from ingestion.readers.pdf import assemble, layout_of_scan
from ingestion.text.blocks import as_markdown

# What is installed on a machine with Tesseract, and on one without.
INSTALLED = {TESSERACT: ENGINES, RAPIDOCR: (RAPIDOCR,)}
ANGLES = (90, 3, 180, -2, 270, 5, 92.5, -4, 178, 1)


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--sample", type=int, help="read only this many pages, evenly spread")
    parser.add_argument("--engine", choices=ENGINES, help="measure only this engine")
    arguments = parser.parse_args()
    metrics, folder = arguments.shared.tool("metrics"), arguments.shared.data / "scans"
    pages = metrics.documents_in(folder)
    pages = pages[:: max(len(pages) // (arguments.sample or len(pages)), 1)][: arguments.sample]
    truths = [(folder / "truth" / f"{page.stem}.txt").read_text("utf-8") for page in pages]

    print(f"{len(pages)} pages on {os.cpu_count()} cores\n")
    print("| Reader | Pages | F1 | Seconds | CPU seconds | Time against bare |\n|---|---|---|---|---|---|")
    _, bare_seconds, cpu_seconds = timed(read_bare, pages)
    print(f"| bare Tesseract | upright | | {bare_seconds:.1f} | {cpu_seconds:.1f} | 1.00 |")
    with tempfile.TemporaryDirectory() as scratch:
        sets = {"upright": pages, "turned or skewed": turned_copies(pages, Path(scratch))}
        for engine in [arguments.engine] if arguments.engine else ENGINES:
            for name, paths in sets.items():
                texts, seconds, cpu_seconds = timed(partial(read, engines=INSTALLED[engine]), paths)
                f1 = statistics.fmean(map(metrics.word_accuracy, truths, texts))
                figures = f"{f1:.3f} | {seconds:.1f} | {cpu_seconds:.1f} | {seconds / bare_seconds:.2f}"
                print(f"| {engine} | {name} | {figures} |", flush=True)


def read(path: Path, engines: Collection[str]) -> str:
    scan = recognize(page_images.for_ocr(path, 1), 1, engines=engines)
    return as_markdown(assemble([layout_of_scan(scan)]).blocks)


def read_bare(path: Path) -> str:
    command = ["env", "OMP_THREAD_LIMIT=1", "tesseract", str(path), "stdout"]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def turned_copies(pages: list[Path], folder: Path) -> list[Path]:
    for page, angle in zip(pages, cycle(ANGLES)):
        with Image.open(page) as image:
            copy = image.convert("L").rotate(angle, Image.Resampling.BICUBIC, expand=True, fillcolor="white")
        copy.save(folder / page.name, compression="raw")
    return [folder / page.name for page in pages]


def timed(reader: Callable[[Path], str], paths: list[Path]) -> tuple[list[str], float, float]:
    """The texts, and the wall and CPU seconds that one process a core took for them."""
    started, used = time.perf_counter(), children_cpu_seconds()
    with ProcessPoolExecutor() as pool:
        texts = list(pool.map(reader, paths))
    return texts, time.perf_counter() - started, children_cpu_seconds() - used


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


if __name__ == "__main__":
    main()
