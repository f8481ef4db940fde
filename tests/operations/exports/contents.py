"""What the tests of export and import store, and first-migrations.zip holds. Only add to this."""

from unittest import mock

from django.contrib.auth.models import Group, Permission, User
from django.db import connection
from django.utils.timezone import now
from procrastinate.contrib.django.models import ProcrastinateJob

from accounts.invitations import invite
from accounts.keys import issue_key
from accounts.models import ApiKey
from answers.asking import Question, ask
from answers.conversations.feedback import give_feedback
from ingestion.corpus.editing import create_collection
from ingestion.index import backfill
from ingestion.models import Membership
from ingestion.pipeline import review
from tests.files import scanned_pdf
from tests.library import add, queue, run_jobs

PASSWORD = "only for the stored exports"
KEY = "fn_only-for-the-stored-exports"
OLD_FARES = "# Fares\n\nA day ticket for the ferry costs 7 euros."
NEW_FARES = "# Fares\n\nA day ticket for the ferry costs 9 euros."
CORRECTED = "The boathouse code is 4477 from today."
AWKWARD = "Tab\there, a back\\slash, \\N, «naïve» 保証 🚢\n\\.\nand a line of its own."
PIERS = "\n\n".join(f"## Pier {n}\n\nPier {n} closes at {n + 17} o'clock." for n in (1, 2, 3))


def add_people_and_documents():
    """An editor with a key, a viewer by group, an outsider, and an answer that cites a replaced version."""
    editor, viewer, _ = (
        User.objects.create_user(name, password=PASSWORD) for name in ("editor", "viewer", "outsider")
    )
    with mock.patch("secrets.token_urlsafe", return_value=KEY.removeprefix("fn_")):
        issue_key(ApiKey(user=editor))
    crew = Group.objects.create(name="crew")
    crew.user_set.add(viewer)
    crew.permissions.add(Permission.objects.get(codename="view_collection"))
    collection = create_collection(editor, "Harbour")
    Membership.objects.create(collection=collection, group=crew)
    add(collection, "fares.md", OLD_FARES, key="fares", doc_type="tariff")
    give_feedback(ask(editor, Question("What does a day ticket for the ferry cost?")), True, AWKWARD)
    add(collection, "fares.md", NEW_FARES, key="fares")
    return collection


def add_corrected_scan(collection):
    document = add(collection, "boathouse.pdf", scanned_pdf(CORRECTED.replace("4477", "4471")))
    review.correct(document.current.scans.get(), CORRECTED)
    run_jobs()


def add_unfinished_documents(collection):
    """One that a worker has half embedded, and one that waits to be read."""
    document = queue(collection, "piers.md", PIERS)
    run_jobs("reading")
    document.refresh_from_db()
    first = ProcrastinateJob.objects.get(task_name__endswith="embed_chunks")
    with mock.patch.object(backfill, "CHUNKS_PER_JOB", 1):
        backfill.embed_chunks(document.chunk_set_id, 0)
    with connection.cursor() as cursor:
        cursor.execute("DELETE FROM procrastinate_jobs WHERE id = %s", [first.id])
        cursor.execute(
            "UPDATE procrastinate_jobs SET status = 'doing' WHERE task_name = %s", [first.task_name]
        )
    queue(collection, "dogs.txt", "Dogs travel free on the lower deck.")


def add_ways_in(collection):
    """An invitation, a sign-on and a limited key."""
    invite(collection.owner, "new@example.org", Group.objects.all())
    collection.owner.socialaccount_set.create(provider="sso", uid="1001", extra_data={"groups": ["crew"]})
    issue_key(ApiKey(user=collection.owner, read_only=True, collections=[collection.id], expires_at=now()))
