"""The sets' questions, each with its scope, and with whether it is fitted on or held back."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.ranking import ingested
from benchmarks.shared import OWN_HANDBOOKS, Shared
from foundation.inference.weights import weights_file
from ingestion.models import Collection
from retrieval.filters import Filters
from retrieval.passages import Passage
from retrieval.scope import Scope, scope_for

MOST_OF_A_LANGUAGE = 50  # They make one group.


class Case(NamedTuple):
    group: str  # Each group counts the same, however many questions it has.
    is_held_back: bool
    question: dict[str, Any]
    scope: Scope


def cases_of(shared: Shared, user: Any, names: Sequence[str], most: int = 10**6) -> Iterator[Case]:
    """`most` is for each file of questions. Pairs are taken at even steps, so that both halves shrink alike."""
    for name in names:
        collection = Collection.objects.filter(name=name).first()
        collection = collection or ingested(shared, name, Collection.objects.create(name=name, owner=user))
        ids = dict(collection.documents.values_list("name", "id"))
        for file in sorted(shared.folder_of(name).glob("*questions.jsonl")):
            questions = shared.tool("metrics").questions_about(file, ids)
            step = -(-len(questions) // (min(most, MOST_OF_A_LANGUAGE) if len(name) == 2 else most))
            for number, question in enumerate(questions):
                if number // 2 % step == 0:
                    filters = Filters(documents=[ids[question["within"]]] if "within" in question else [])
                    scope = scope_for(user, [collection.id], filters)
                    is_held_back = name == OWN_HANDBOOKS[-1] if name in OWN_HANDBOOKS else bool(number % 2)
                    yield Case(_group(name, file), is_held_back, question, scope)


def holds_evidence(shared: Shared, case: Case, passage: Passage) -> bool:
    return shared.tool("metrics").first_hit(case.question, [vars(passage)]) == 1


def save(module: Any) -> None:
    """Writes a module's weights to the file beside it."""
    text = json.dumps(module.WEIGHTS, indent=2, ensure_ascii=False)
    one_list_a_line = re.sub(r"\[[-\d.,\s]+\]", lambda numbers: "".join(numbers[0].split()), text)
    weights_file(module.__file__).write_text(one_list_a_line + "\n", "utf-8")


def _group(name: str, file: Path) -> str:
    return "tables" if file.stem != "questions" else "languages" if len(name) == 2 else name.partition("/")[0]
