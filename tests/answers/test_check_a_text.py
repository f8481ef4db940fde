import io

import psutil
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from answers.checks.texts import sentences_in, text_of
from answers.models import Answer

DRAFT = "The monthly rent is 900 euros. The deposit is 500 euros. The flat has a sauna."


@pytest.fixture
def lease(add):
    return add("lease.md", "# Lease\n\nThe rent is 900 euros a month. The deposit is 1,800 euros.")


def check(client, **body):
    return client.post("/api/v1/check", body, content_type="application/json")


def test_each_sentence_gets_a_verdict_from_what_the_caller_may_read(api, api_as, lease, stranger):
    sentences = check(api, text=DRAFT).json()["sentences"]
    assert [(each["verdict"], [c["quote"] for c in each["citations"]]) for each in sentences] == [
        ("supported", ["The rent is 900 euros a month."]),
        ("contradicted", ["The deposit is 1,800 euros."]),
        ("not_found", []),
    ]
    assert sentences[0]["citations"][0]["url"].startswith("http://testserver/sources/")
    assert {each["verdict"] for each in check(api_as(stranger), text=DRAFT).json()["sentences"]} == {
        "not_found"
    }
    assert not Answer.objects.exists()


@pytest.mark.parametrize("text", ["", " ---\n", "Go on. " * 501])
def test_too_little_or_too_much_is_refused(api, text):
    assert check(api, text=text).status_code == 422


def test_wrapped_mail_and_markdown_give_their_sentences():
    text = "# Terms\r\n> The rent is due on\r\nthe first day [2].\r\n- **Pets** are welcome"
    assert sentences_in(text) == ["The rent is due on the first day.", "Pets are welcome"]


def test_the_command_fails_unless_every_sentence_is_supported(lease, tmp_path):
    (draft := tmp_path / "draft.txt").write_text(DRAFT)
    with pytest.raises(SystemExit, match="1"):
        call_command("check", draft, "--collection", "Handbook", stdout=(output := io.StringIO()))
    assert "Contradicted: The deposit is 500 euros." in output.getvalue()
    draft.write_text("The monthly rent is 900 euros.")
    call_command("check", draft, stdout=io.StringIO())


def test_checking_one_file_after_another_leaves_no_more_processes_behind(tmp_path):
    (draft := tmp_path / "draft.txt").write_text(DRAFT)
    assert text_of(draft, draft.name) == DRAFT
    before = set(psutil.Process().children())
    text_of(draft, draft.name)
    assert set(psutil.Process().children()) <= before


def test_the_page_takes_a_file_and_checks_its_sentences_one_by_one(client, lease, owner):
    client.force_login(owner)
    page = client.post(
        "/check", {"file": SimpleUploadedFile("draft.html", f"<p>{DRAFT}</p>".encode()), "within": ""}
    )
    assert page.text.count('name="sentence"') == 3
    assert "Contradicted" in client.post("/check/sentence", {"sentence": "The deposit is 500 euros."}).text
    assert "no sentence" in client.post("/check", {"text": " "}).text


def test_a_collections_page_suggests_only_questions_that_get_an_answer(add, client, collection, owner):
    add(
        "lease.md",
        "# Lease\n\nBetween two parties.\n\n## Keeping pets\n\nPets may be kept with written consent.",
    )
    client.force_login(owner)
    assert (
        "What does it say about Keeping pets?" in client.get(f"/collections/{collection.id}/suggestions").text
    )
