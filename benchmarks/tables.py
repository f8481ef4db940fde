"""Scores answers over tables without an LLM, and times a total over a long sheet.

python -m benchmarks.tables SHARED [--sets sheets filings long] [--halves first second] [--show]

The first half of each set is the one that the rules were refined on. With BENCHMARK_DATA_DIR, the documents stay
in that folder for the next run.
"""

import random
import resource
import statistics
from collections import Counter
from typing import Any

from benchmarks import in_process  # isort: skip

from answers.asking import Question, ask
from answers.conversations.presenting import present
from answers.conversations.shown import ShownAnswer
from benchmarks.shared import Shared, argument_parser, print_header, print_row
from foundation import jobs
from ingestion.models import Collection, Document
from retrieval.filters import Filters
from tests import library

FILES = {"sheets": "questions.jsonl", "filings": "table-questions.jsonl"}
HALVES = ["first", "second"]
LONG_SHEET = 200_000


def questions_of(shared: Shared, name: str, half: str) -> list[dict[str, Any]]:
    """The sheets are halved by file, and the filings by question."""
    questions = shared.tool("metrics").read_questions(shared.data / name / FILES[name])
    files, parity = sorted({question["within"] for question in questions}), HALVES.index(half)
    if name == "filings":
        return questions[parity::2]
    return [question for question in questions if files.index(question["within"]) % 2 == parity]


def answer_within(document: Document, text: str) -> ShownAnswer:
    collection = document.collection
    question = Question(text, [collection.id], Filters(documents=[document.id]))
    return present(collection.owner, ask(collection.owner, question))


def score(shared: Shared, collection: Collection, half: str, show: bool) -> None:
    outcomes: dict[str, Counter[str]] = {}
    seconds = []
    for question in questions_of(shared, collection.name, half):
        path = shared.data / collection.name / "documents" / question["within"]
        document = collection.documents.filter(name=path.name).first()
        answer = answer_within(
            document or library.add(collection, path.name, path.read_bytes()), question["question"]
        )
        seconds.append(answer.record.timings["total"])
        # Not the words on how a result was computed, whose numbers could match by chance.
        said = " ".join(claim.marked if claim.table else claim.text for claim in answer.claims)
        outcome = (
            "right" if shared.tool("metrics").is_right(question, said) else "wrong" if said else "declined"
        )
        for level in {"all", question.get("level", "all")}:
            outcomes.setdefault(level, Counter())[outcome] += 1
        if show:
            print(outcome, path.name, question["question"], question["answers"], "=>", answer.text, sep="\t")
    for level, counts in sorted(outcomes.items()):
        print_row(
            [
                collection.name,
                half,
                level,
                counts.total(),
                counts["right"],
                counts["wrong"],
                counts["declined"],
            ]
        )
    print(f"The median answer took {statistics.median(seconds):.2f} s.")


def time_a_total(collection: Collection) -> None:
    chance = random.Random(1)
    rows = [
        (chance.choice(["Rapid", "Eastern", "Polar"]), chance.randrange(10**6)) for _ in range(LONG_SHEET)
    ]
    lines = (
        f"{n},2026-{n % 12 + 1:02}-{n % 28 + 1:02},{who},{cents / 100:.2f}"
        for n, (who, cents) in enumerate(rows)
    )
    if not collection.documents.exists():
        library.queue(collection, "orders.csv", "\n".join(["Order no,Date,Carrier,Revenue", *lines]))
        library.run_jobs(jobs.READING)  # It answers by keyword, and its vectors are not waited for.
    seconds = []
    for carrier in ["Rapid", "Rapid", "Eastern", "Polar", "", ""]:
        answer = answer_within(
            collection.documents.get(), f"What is the total revenue{carrier and ' of '}{carrier}?"
        )
        seconds.append(answer.record.timings["total"])
        cents = round(float(answer.claims[0].marked.replace(",", "")) * 100)
        assert cents == sum(amount for who, amount in rows if carrier in who)
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(
        f"A total over {LONG_SHEET:,} rows: {statistics.median(seconds[1:]):.2f} s, of which {answer.record.timings}."
    )
    print(f"The process took {megabytes:.0f} MB at most.")


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--sets", nargs="+", choices=[*FILES, "long"], default=[*FILES, "long"])
    parser.add_argument("--halves", nargs="+", choices=HALVES, default=HALVES)
    parser.add_argument("--show", action="store_true", help="print each answer")
    arguments = parser.parse_args()
    with in_process.database() as user:
        print_header("Set", "Half", "Level", "Questions", "Right", "Wrong", "NOT FOUND")
        for name in arguments.sets:
            collection = Collection.objects.get_or_create(name=name, owner=user)[0]
            if name == "long":
                time_a_total(collection)
            for half in arguments.halves if name in FILES else ():
                score(arguments.shared, collection, half, arguments.show)


if __name__ == "__main__":
    main()
