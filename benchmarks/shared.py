"""The folder of evaluation sets and scoring tools, which benchmarks take as their first argument."""

import argparse
import importlib
import sys
from collections.abc import Iterable
from pathlib import Path
from types import ModuleType

RENAMED = "renamed"  # The filings, under names that say nothing.
LANGUAGES = ["de", "zh", "ar", "ru"]
HANDBOOKS = ["everyday/agency", "everyday/clef"]
# These are made up for this project, and kept in `sets`. No weight is fitted on the last handbook.
OWN_HANDBOOKS = ["handbooks/software", "handbooks/housing", "handbooks/institute"]
OWN_SETS = [*OWN_HANDBOOKS, "works", "notices"]
QUESTION_SETS = [*HANDBOOKS, *OWN_SETS, "conversations", "filings", RENAMED, "reports", "wiki", *LANGUAGES]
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

    def folder_of(self, name: str) -> Path:
        return (Path(__file__).with_name("sets") if name in OWN_SETS else self.data) / (
            f"languages/{name}" if name in LANGUAGES else "filings" if name == RENAMED else name
        )

    def files_of(self, name: str) -> dict[str, Path]:
        """By the name under which each is uploaded."""
        paths = self.tool("metrics").documents_in(self.folder_of(name))
        return {
            f"scan{n:04}{path.suffix}" if name == RENAMED else path.name: path for n, path in enumerate(paths)
        }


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
