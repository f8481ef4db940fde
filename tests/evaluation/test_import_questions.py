import io
import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from evaluation.errors import InvalidQuestions
from evaluation.golden.files import read_questions
from evaluation.golden.questions import Imported
from evaluation.models import GoldenQuestion
from tests.evaluation.questions import BY_PAGE, BY_QUOTE, UNANSWERABLE, jsonl
from tests.library import queue

ACCENTED = UNANSWERABLE | {"question": "Où est la clé du café, et à quelle heure ouvre-t-il l’été ?"}


@pytest.fixture
def read(collection):
    """The documents need not have been read to be named."""
    for name in ("handbook.pdf", "notes.txt"):
        queue(collection, name, f"The text of {name}.")
    return lambda data, **options: read_questions(io.BytesIO(data), collection, **options)


def refusal(read, data):
    with pytest.raises(InvalidQuestions) as raised:
        read(data)
    return raised.value.message


def test_a_file_reads_the_same_however_it_was_saved(read):
    questions = [BY_PAGE, BY_QUOTE, ACCENTED]
    clean = jsonl(*questions).decode()
    saved = [
        *(clean.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "cp1252")),
        *(clean.replace("\n", ending).encode() for ending in ("\r\n", "\r", "\n\n  \n", ",\n")),
        f"# Checked in May\n{clean.strip()}".encode(),
        f"```jsonl\n{clean}```".encode(),
        json.dumps(questions, indent=2).encode(),
    ]
    expected = read(clean.encode()).cases
    assert [case.question for case in expected] == [question["question"] for question in questions]
    for data in saved:
        assert read(data).cases == expected, data


def test_fields_are_taken_as_people_type_them(read):
    typed = {"id": 7, "Question": " How many? ", "answer": 27.50, "within": "", "level": "easy"}
    typed["evidence"] = {"Document": "C:\\Files\\Handbook.PDF", "page": "2", "text": None, "by": "me"}
    [case] = read(jsonl(typed)).cases
    assert (case.question, case.answers, case.within, case.kind) == ("How many?", ["27.5"], None, "easy")
    assert list(map(str, case.evidence)) == ["handbook.pdf, page 2"]
    assert read(jsonl(BY_PAGE | {"answers": [".", "cafe\u0301"]})).cases[0].answers == ["café"]


def test_each_fault_is_named_with_its_line(read):
    faults = {
        "question: it is missing": {"answers": []},
        "give answers or evidence": {"question": "Why?"},
        "withn: there is no such field": BY_PAGE | {"withn": "notes.txt"},
        "evidence: page: it must be 1 or more": BY_PAGE
        | {"evidence": [{"document": "notes.txt", "page": 0}]},
        "evidence: give a page or a text": BY_PAGE | {"evidence": [{"document": "notes.txt"}]},
        "answers: it has no letter or digit": BY_PAGE | {"answers": ["?"]},
        "The collection has no document named “gone.pdf”": BY_PAGE | {"within": "gone.pdf"},
    }
    message = refusal(read, jsonl(BY_PAGE) + b"\n" + jsonl(*faults.values()))
    for line, fault in enumerate(faults, 3):
        assert f"Line {line}: {fault}" in message


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "has no question"),
        (b"question,answer\nWhy?,So.\n", "Line 1: this is no JSON object"),
        (
            jsonl(BY_PAGE) + "{“question”: “Why?”}".encode(),
            "Line 2: this is not valid JSON. Look at column 2",
        ),
        (jsonl(BY_PAGE) + b'{"question": "Why?"\n' + jsonl(BY_QUOTE), "Line 2: this is not valid JSON"),
        (b'{"question": ' + b"[" * 100_000, "Line 1: this is not valid JSON"),
        (b" " * 21 * 2**20, "at most 20 MB"),
    ],
    ids=["empty", "CSV", "curly quotes", "unclosed", "nested", "large"],
)
def test_what_is_no_file_of_questions_is_refused(read, data, message):
    assert message in refusal(read, data)


def test_a_name_that_two_documents_have_is_not_guessed(read, collection):
    second = queue(collection, "notes.txt", "Other notes.")
    assert str(second.id) in refusal(read, jsonl(BY_QUOTE))
    assert read(jsonl(BY_PAGE | {"within": str(second.id)})).cases[0].within == second.id


def test_questions_about_missing_documents_are_skipped_only_on_request(read):
    file = read(jsonl(BY_PAGE, BY_PAGE | {"within": "gone.pdf"}), skip_missing=True)
    assert (len(file.cases), file.skipped) == (1, 1)


def test_a_page_that_does_not_exist_is_refused(handbook, notes, store):
    for document, fault in (("handbook.pdf", "its last is 2"), ("notes.txt", "has no pages")):
        with pytest.raises(InvalidQuestions, match=fault):
            store(BY_PAGE | {"evidence": [{"document": document, "page": 3}]})


def test_importing_again_changes_only_what_the_file_changed(read, store):
    assert store(BY_PAGE, BY_QUOTE, UNANSWERABLE) == Imported(added=3, unchanged=0, replaced=0)
    GoldenQuestion.objects.update(note="Kept")
    assert store(BY_PAGE, BY_QUOTE | {"answers": ["eleven"]}) == Imported(added=1, unchanged=1, replaced=1)
    stored = GoldenQuestion.objects.values_list("answers", "note")
    assert list(stored) == [(["27 months"], "Kept"), ([], "Kept"), (["eleven"], "")]


def test_the_portal_imports_a_whole_file_or_nothing_and_gives_it_back(read, portal, collection):
    listing = f"/collections/{collection.id}/golden"
    questions = [
        BY_PAGE | {"within": "handbook.pdf", "kind": "easy", "answers": [["a", "b"]]},
        BY_QUOTE,
        ACCENTED,
    ]

    def upload(data):
        return portal.post(f"{listing}/import", {"file": SimpleUploadedFile("q", data)})

    assert "Line 2: question" in upload(jsonl(BY_PAGE, {"answers": []})).text
    assert not GoldenQuestion.objects.exists()
    upload(jsonl(*questions))
    download = portal.get(f"{listing}/file")
    assert list(map(json.loads, download.text.splitlines())) == questions
