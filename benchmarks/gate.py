"""How many faithful sentences the gate keeps, and how many misleading ones it lets through.

python -m benchmarks.gate SHARED
"""

import time
from collections import defaultdict
from typing import Any
from uuid import uuid4

import benchmarks.in_process  # noqa: F401  # isort: skip - it sets Django up
from answers.claims import Claim, Passed
from answers.gate.checking import Gate
from benchmarks.shared import argument_parser, print_header, print_row
from ingestion.text.blocks import Kind, text_block
from ingestion.text.chunking import ChunkSize, chunk
from ingestion.text.language import detect_language
from retrieval.passages import Passage


def passage_of(title: str, text: str) -> Passage:
    piece = chunk([text_block(Kind.HEADING, title, 1), text_block(Kind.PARAGRAPH, text)], ChunkSize()).pieces[
        0
    ]
    ids = uuid4(), 1, 0, uuid4(), uuid4(), 1
    language = detect_language(f"{title} {text}")
    return Passage(*ids, "page.md", title, None, language, piece.section, (), piece.text, tuple(piece.parts))


def passes(case: dict[str, Any]) -> bool:
    gate, passage = Gate(case["question"]), passage_of(case["title"], case["passage"])
    gate.supply([passage])
    return isinstance(gate.check(Claim(case["claim"], (passage,))), Passed)


def main() -> None:
    shared = argument_parser(__doc__).parse_args().shared
    cases = shared.tool("metrics").read_questions(shared.data / "claims" / "claims.jsonl")
    passes(cases[0])  # Loads the model.
    passed, started = defaultdict(list), time.process_time()
    for number, case in enumerate(cases):
        # A faithful sentence and its misleading twin stay in one half.
        passed["held back" if number // 2 % 2 else "fitted", case["supported"]].append(passes(case))
    print_header("Half", "Faithful sentences kept", "Misleading sentences passed")
    for half in ("fitted", "held back"):
        print_row([half, *(f"{sum(own)} of {len(own)}" for own in (passed[half, True], passed[half, False]))])
    print(f"\nCPU seconds a sentence: {(time.process_time() - started) / len(cases):.2f}.")


if __name__ == "__main__":
    main()
