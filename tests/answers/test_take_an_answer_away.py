"""Receipts, Markdown and feedback."""

import io
import json
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command
from markdown_it import MarkdownIt

from ingestion.corpus.deleting import delete_document

GATE = "The code for the side gate is 4471."
QUESTION = "What is the code for the side gate?"


@pytest.fixture
def document(add):
    return add("gates.md", f"# Gates\n\n{GATE}", key="gates")


@pytest.fixture
def receipt(api, ask, document):
    return api.get(f"/api/v1/answers/{ask(QUESTION)['id']}/receipt").json()


@pytest.fixture
def verify(tmp_path):
    def run(receipt):
        (tmp_path / "receipt.json").write_text(json.dumps(receipt))
        call_command("verify_receipt", tmp_path / "receipt.json", stdout=(output := io.StringIO()))
        return output.getvalue()

    return run


def test_a_receipt_holds_after_a_new_version_and_the_answer_says_that_there_is_one(
    add, api, document, receipt, verify
):
    assert receipt["citations"][0]["sha256"] == document.version.sha256
    add("gates.md", "The code for the side gate is 9000.", key="gates")
    assert verify(receipt) == "[1] gates.md: holds\n"
    [citation] = api.get(f"/api/v1/answers/{receipt['answer']}").json()["citations"]
    assert (citation["version"], citation["outdated"], citation["quote"]) == (1, True, GATE)


def test_an_edited_receipt_fails(receipt, verify):
    for change in ({"quote": GATE.replace("71", "72")}, {"page": 3}, {"sha256": "0" * 64}):
        with pytest.raises(CommandError, match="1 of 1 quotes failed"):
            verify(receipt | {"citations": [receipt["citations"][0] | change]})
    with pytest.raises(CommandError, match="not a receipt"):
        verify({"answer": 1})


@pytest.mark.parametrize(
    "damage", [delete_document, lambda document: Path(document.version.file.path).write_text("x")]
)
def test_a_receipt_fails_once_its_file_is_gone_or_altered(damage, document, receipt, verify):
    damage(document)
    with pytest.raises(CommandError, match="1 of 1 quotes failed"):
        verify(receipt)


def test_markdown_has_no_link_image_or_tag_but_its_citations(add, api, ask):
    add("gates ![x](y).txt", "The code for the side gate is 4471 <b>now</b> ![a](/pixel.png)")
    answer = ask(QUESTION)
    html = MarkdownIt().render(api.get(f"/api/v1/answers/{answer['id']}/markdown").content.decode())
    assert "&lt;b&gt;now" in html and "<img" not in html
    assert html.count("<a ") == 1 and answer["citations"][0]["url"].replace("&", "&amp;") in html


def test_feedback_replaces_the_earlier_one(api, ask):
    address = f"/api/v1/answers/{ask(QUESTION)['id']}"
    for body in ({"helpful": True}, {"helpful": False, "comment": "It is in\x00 the log."}):
        assert api.post(f"{address}/feedback", body, content_type="application/json").status_code == 200
    assert api.get(address).json()["feedback"] == {"helpful": False, "comment": "It is in the log."}
