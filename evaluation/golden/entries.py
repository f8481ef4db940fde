"""A golden question as people write it: in a file, in the API or in a form."""

import re
import unicodedata
from typing import Annotated, Any

import pydantic
from pydantic import AfterValidator, BeforeValidator, Field

from evaluation.golden.cases import Case
from evaluation.scores.scoring import LONGEST_PASSAGE, bare
from foundation.api import storable
from foundation.validation import problem_of
from retrieval.filters import Filters
from retrieval.question.query import LONGEST_QUESTION

MOST_ITEMS = 100  # Answers, parts of one answer, or pieces of evidence.


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list) else [] if value is None else [value]


def _as_text(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("write it as text, such as “yes”")
    return storable(str(value)) if isinstance(value, str | int | float) else value


def _comparable(text: str) -> str:
    if not bare(text):
        raise ValueError("it has no letter or digit, so it cannot be compared")
    return re.sub(r"\s+", " ", unicodedata.normalize("NFC", text), flags=re.ASCII)


def _blank_as_none(value: Any) -> Any:
    return None if isinstance(value, str) and not value.strip() else value


def _alternatives(value: Any) -> Any:
    """Public sets have the odd "." among their answers. It can never be matched, so the others are enough."""
    listed = _as_list(value)
    return [one for one in listed if not isinstance(one, str) or bare(one)] or listed


def _parts(parts: list[str]) -> str | list[str]:
    return parts[0] if len(parts) == 1 else parts


Text = Annotated[str, BeforeValidator(_as_text)]
Words = Annotated[Text, Field(max_length=LONGEST_PASSAGE), AfterValidator(_comparable)]
Expected = Annotated[
    list[Words],
    Field(min_length=1, max_length=MOST_ITEMS),
    BeforeValidator(_as_list, json_schema_input_type=str | list[str]),
    AfterValidator(_parts),
]
Answers = Annotated[list[Expected], Field(max_length=MOST_ITEMS), BeforeValidator(_alternatives)]
QuestionText = Annotated[Text, Field(min_length=1, max_length=LONGEST_QUESTION)]
Blank = BeforeValidator(_blank_as_none)


class EvidenceEntry(pydantic.BaseModel, extra="forbid"):
    document: Text = Field(description="Its name, key or id.")
    page: Annotated[Annotated[int, Field(ge=1, lt=2**31)] | None, Blank] = None
    text: Annotated[Words | None, Blank] = Field(None, description="Words that the passage must contain.")

    @pydantic.model_validator(mode="after")
    def _has_a_place(self) -> "EvidenceEntry":
        if not (self.page or self.text):
            raise ValueError("give a page or a text")
        return self


class Entry(pydantic.BaseModel, extra="forbid"):
    question: QuestionText
    answers: Answers = Field([], description="Alternatives. One that is a list needs all its parts.")
    evidence: Annotated[list[EvidenceEntry], Field(max_length=MOST_ITEMS), BeforeValidator(_as_list)] = []
    within: Annotated[Text | None, Blank] = Field(None, description="A document's name, key or id.")
    filters: Filters | None = None
    kind: Annotated[Annotated[Text, Field(max_length=100)] | None, Blank] = None

    @pydantic.model_validator(mode="after")
    def _says_what_is_right(self) -> "Entry":
        if not {"answers", "evidence"} & self.model_fields_set:
            raise ValueError('give answers or evidence, or "answers": [] if the right reply is NOT FOUND')
        return self


def faults_in(error: pydantic.ValidationError) -> str:
    return "; ".join(
        ": ".join([*(step for step in fault["loc"] if isinstance(step, str)), problem_of(fault)])
        for fault in error.errors()[:3]
    )


def as_line(case: Case, names: dict[Any, str]) -> dict[str, Any]:
    """As a file has it. `names` tells what to call each document."""
    evidence = [
        {"document": names[place.document_id]}
        | place.model_dump(include={"page", "text"}, exclude_defaults=True)
        for place in case.evidence
    ]
    optional = {"within": names.get(case.within), "filters": case.filters, "kind": case.kind}
    return {"question": case.question, "answers": case.answers, "evidence": evidence} | {
        name: value for name, value in optional.items() if value
    }
