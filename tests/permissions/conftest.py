import pytest
from django.contrib.auth.models import Group, User

from accounts.invitations import invite
from accounts.models import Invitation
from accounts.rates.models import RateLimit
from answers.asking import Question, ask
from answers.conversations.feedback import give_feedback
from answers.result_tables import ResultTable
from evaluation.golden.cases import Case
from evaluation.golden.questions import add_question
from evaluation.models import Schedule
from evaluation.runs import queue_run
from foundation.alerts.models import Alert
from ingestion.corpus.deleting import trash_collection, trash_document
from ingestion.corpus.links import link
from ingestion.models import Collection, Duplicate, PageScan
from ingestion.ocr.scan import Scan
from ingestion.ocr.storage import to_json
from ingestion.text.blocks import PageRecord, Word
from operations.models import DeadLetter, Rebuild
from tests.files import typed_pdf
from tests.library import queue, run_jobs
from tests.portal.conftest import answer_in_the_request, member, portal, portal_as  # noqa: F401


@pytest.fixture
def people(owner, stranger, member):  # noqa: F811
    return {"stranger": stranger, "viewer": member("viewer"), "editor": member("editor"), "owner": owner}


@pytest.fixture
def ids(add, owner, collection):
    """One of everything that an address can name, all of it the owner's, by the name of its argument."""
    Collection.objects.update(name="Boardroom")
    document = add(
        "merger-plan.pdf", typed_pdf("The new head office will be in Zanzibar."), department="Quokka"
    )
    scan = Scan(PageRecord(1, 1, 1, "tesseract", 1, 30), [[[Word("Zanzibar", 1, (0, 0, 1, 1))]]])
    waiting = PageScan.objects.create(
        version=document.version, number=1, data=to_json(scan), needs_review=True
    )
    answer = ask(owner, Question("I heard of the takeover. Where will the new head office be?"))
    give_feedback(answer, True)
    table = ResultTable(columns=["Zanzibar"], rows=[], row_count=0, computed=True, query="")
    assert answer.claims.update(table=table.model_dump())
    golden = add_question(
        collection, Case(question="Where will it be?", answers=["Zanzibar"], within=document.id)
    )
    run = queue_run(collection, "", False, [])
    run_jobs()
    earlier, copy, trashed = (queue(collection, f"merger-plan {n}.txt", n) for n in "abc")
    trash_document(trashed)
    trash_collection(archive := Collection.objects.create(name="Boardroom archive", owner=owner))
    source = collection.sources.create(name="Boardroom share", kind="folder", location="/merger-plan")
    letter = DeadLetter.objects.create(arguments={}, version=copy.current, reason="Zanzibar", attempts=1)
    Schedule.objects.create(collection=collection)
    Alert.objects.create(key="sync", message="Boardroom share failed.")
    RateLimit.objects.create(key=(key := owner.api_keys.create(name="takeover bot")))
    invite(User.objects.create_superuser("inviter"), "new@example.org", [])
    return {
        "key_id": key.id,
        "user_id": owner.id,
        "invitation_id": Invitation.objects.get().id,
        "link_id": link(document, "amends", earlier, owner).id,
        "duplicate_id": Duplicate.objects.create(newer=copy, older=document, level="near_copy").id,
        "trashed_document_id": trashed.id,
        "trashed_collection_id": archive.id,
        "collection_id": collection.id,
        "model": collection.id,
        "membership_id": collection.memberships.create(group=Group.objects.create(name="Board")).id,
        "document_id": document.id,
        "other_document_id": copy.id,
        "chunk_set_id": document.chunk_set_id,
        "scan_id": waiting.id,
        "conversation_id": answer.conversation_id,
        "answer_id": answer.id,
        "question_id": golden.id,
        "source_id": source.id,
        "file_id": source.files.create(path="merger-plan.pdf").id,
        "letter_id": letter.id,
        "rebuild_id": Rebuild.objects.create(collection=collection, kind="chunking", before=[], after=[]).id,
        **dict.fromkeys(["run_id", "before_id", "after_id"], run.id),
        **dict.fromkeys(["number", "job_id", "row_id"], 1),
        **dict.fromkeys(["token", "uidb64"], "wrong"),
        **dict.fromkeys(["start", "position"], 0),
        "end": 20,
    }
