"""Reads and writes files of golden questions: one JSON object a line."""

import difflib
import json
import re
from collections.abc import Collection as Known
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import IO, Any

import pydantic

from evaluation.errors import InvalidQuestions, UnknownDocument
from evaluation.golden.cases import Case
from evaluation.golden.entries import Entry, EvidenceEntry, as_line, faults_in
from evaluation.golden.naming import Names
from ingestion.models import Collection
from ingestion.readers.common.decoding import decode

LARGEST_FILE_MB = 20
MOST_QUESTIONS = 20_000
MOST_FAULTS = 10
EXAMPLE = '{"question": "…", "answers": ["…"], "evidence": [{"document": "handbook.pdf", "page": 3}]}'

# Blank lines, comments, Markdown's fences, and what is left of a JSON array that holds the objects.
_BETWEEN_OBJECTS = re.compile(r"(?:[\s,\[\]\ufeff\x1a]+|(?:#|//|```).*)*")
_ALIASES = {"answer": "answers", "query": "question", "quote": "text"}
# Numbers stay as they are spelled, and a tab that was typed into a string is no fault.
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, strict=False)


@dataclass
class QuestionFile:
    cases: list[Case] = field(default_factory=list)
    skipped: int = 0  # Questions about documents that the collection lacks.


def read_questions(file: IO[bytes], collection: Collection, skip_missing: bool = False) -> QuestionFile:
    """All of them or none: the error names each line that is at fault."""
    read, faults, names = QuestionFile(), [], Names(collection)
    for line, fields in _objects(_text_of(file)):
        try:
            read.cases.append(names.case_of(Entry.model_validate(_tidied(fields))))
        except pydantic.ValidationError as error:
            faults.append(f"Line {line}: {faults_in(error)}.")
        except InvalidQuestions as error:
            if skip_missing and isinstance(error, UnknownDocument):
                read.skipped += 1
            else:
                faults.append(f"Line {line}: {error.message}")
    if faults:
        more = [f"And {len(faults) - MOST_FAULTS:,} more lines."] * (len(faults) > MOST_FAULTS)
        remedy = (
            "No question was taken. Mend these lines, add the missing documents, or skip their questions."
        )
        raise InvalidQuestions("\n".join([*faults[:MOST_FAULTS], *more, remedy]))
    if not read.cases:
        about = "about this collection’s documents" if read.skipped else f"such as {EXAMPLE}"
        raise InvalidQuestions(f"This file has no question {about}.")
    return read


def write_questions(cases: Sequence[Case], collection: Collection) -> str:
    names = Names(collection)
    lines = (as_line(case, {id: names.name_of(id) for id in case.document_ids}) for case in cases)
    return "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines)


def _text_of(file: IO[bytes]) -> str:
    data = file.read(LARGEST_FILE_MB * 2**20 + 1)
    if len(data) > LARGEST_FILE_MB * 2**20:
        raise InvalidQuestions(f"A file of questions has at most {LARGEST_FILE_MB} MB. Split it.")
    return re.sub(r"\r\n?", "\n", decode(data))


def _objects(text: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each with the line that it starts on. An object may run over several."""
    line, start, end = 1, 0, 0
    for _ in range(MOST_QUESTIONS + 1):
        gap = _BETWEEN_OBJECTS.match(text, end)
        assert gap
        line, start = line + text.count("\n", start, gap.end()), gap.end()
        if start == len(text):
            return
        if text[start] != "{":
            raise InvalidQuestions(
                f"Line {line}: this is no JSON object. Write each question like {EXAMPLE}."
            )
        try:
            fields, end = _DECODER.raw_decode(text, start)
        except (json.JSONDecodeError, RecursionError) as error:
            raise InvalidQuestions(f"Line {line}: this is not valid JSON. {_hint(error, line)}") from error
        yield line, fields
    raise InvalidQuestions(f"A file has at most {MOST_QUESTIONS:,} questions. Split it.")


def _hint(error: Exception, line: int) -> str:
    if isinstance(error, json.JSONDecodeError) and error.lineno == line:
        return f"Look at column {error.colno}. Texts need straight double quotes, and commas between them."
    return "Check that its brackets and quotes close, and its commas."


def _tidied(fields: dict[str, Any]) -> dict[str, Any]:
    fields = _known(fields, [*Entry.model_fields, "level"])
    level, evidence = fields.pop("level", None), fields.get("evidence")
    if evidence:
        listed = evidence if isinstance(evidence, list) else [evidence]
        fields["evidence"] = [
            _known(e, EvidenceEntry.model_fields) if isinstance(e, dict) else e for e in listed
        ]
    return fields | {"kind": fields.get("kind") or level}


def _known(fields: dict[str, Any], known: Known[str]) -> dict[str, Any]:
    """Other tools' fields, such as an id, are dropped. One that looks misspelled stays, and is reported."""
    folded = {name.strip().lower(): value for name, value in fields.items()}
    named = {
        name if _ALIASES.get(name, name) in folded else _ALIASES.get(name, name): value
        for name, value in folded.items()
    }
    return {
        name: value
        for name, value in named.items()
        if name in known or (len(name) < 20 and difflib.get_close_matches(name, known, cutoff=0.85))
    }
