"""Asks everyday questions of a staff handbook, with a real model server and then without it.

python -m benchmarks.small_llm SHARED http://127.0.0.1:8080/v1 MODEL [--every 5]

Each reply goes to standard error.
"""

import json
import sys
from collections import Counter

from benchmarks.product import serving
from benchmarks.shared import argument_parser, print_header, print_row

HANDBOOK = "everyday/clef"
OUTCOMES = ["right", "wrong", "declined", "failed"]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("url")
    parser.add_argument("model")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="ask only every Nth question")
    given = parser.parse_args()
    shared, score = given.shared, given.shared.tool("score")
    files = shared.files_of(HANDBOOK)
    questions = shared.tool("metrics").questions_about(shared.folder_of(HANDBOOK) / "questions.jsonl", files)
    questions = questions[:: given.every]
    with serving(settings={"RAG_LLM_BASE_URL": given.url, "RAG_LLM_MODEL": given.model}) as server:
        product = score.Product(server.url, server.new_key())
        collection = product.new_collection(HANDBOOK)
        score.ingest(product, collection, files)
        ids = {document["name"]: document["id"] for document in product.documents(collection)}
        names = {id: name for name, id in ids.items()}
        print_header("Drafter", "Questions", *OUTCOMES, "False quotes", "Latency")
        for drafter, allowed in [(given.model, True), ("No LLM", False)]:
            product.send("PATCH", f"/collections/{collection}", json.dumps({"allow_llm": allowed}).encode())
            replies, latency = score.timed_calls(product, "/ask", "question", questions, collection, ids)
            seen: dict[bool, Counter[str]] = {True: Counter(), False: Counter()}
            for question, reply in zip(questions, replies, strict=True):
                outcome = score.outcome_of(question, reply, names)
                seen[bool(question["evidence"])][outcome] += 1
                print(json.dumps({"asked": question, "outcome": outcome, "reply": reply}), file=sys.stderr)
            false_quotes = score.count_false_quotes(product, replies)
            for answerable, counts in seen.items():
                group = f"{counts.total()} {'with' if answerable else 'without'} an answer"
                print_row([drafter, group, *(counts[outcome] for outcome in OUTCOMES), false_quotes, latency])


if __name__ == "__main__":
    main()
