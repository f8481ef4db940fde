"""The folder of evaluation sets and scoring tools, which benchmarks take as their first argument."""

import argparse
import importlib
import sys
from collections.abc import Iterable
from pathlib import Path
from types import ModuleType

FIVE_FILINGS = [
    "3M_2018_10K",
    "AMCOR_2023Q4_EARNINGS",
    "BESTBUY_2023_10K",
    "JOHNSON_JOHNSON_2022Q4_EARNINGS",
    "NIKE_2021_10K",
]


class Shared:
    def __init__(self, folder: str) -> None:
        self.data, self.tools = Path(folder).resolve() / "data", Path(folder).resolve() / "tools"

    def tool(self, name: str) -> ModuleType:
        if str(self.tools) not in sys.path:
            sys.path.append(str(self.tools))
        return importlib.import_module(name)


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("shared", type=Shared, help="the folder that holds data/ and tools/")
    return parser


def print_header(*names: str) -> None:
    print_row(names)
    print("|---" * len(names) + "|")


def print_row(cells: Iterable[object]) -> None:
    texts = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print(f"| {' | '.join(texts)} |", flush=True)
