import json

import pytest
from django.apps import apps
from django.contrib.auth.models import User

from answers.conversations.shown import SOURCE_REMOVED
from foundation.database.connection import release_connection
from ingestion.corpus.deleting import delete_collection, delete_document
from ingestion.models import Collection, Membership

KEY = "The vault key is kept by Marisol."
QUESTION = "Who keeps the vault key?"


def everything_stored():
    return str([list(model.objects.values()) for model in apps.get_app_config("answers").get_models()])


def everything_shown(client, *answers):
    parts = ("", "/receipt", "/markdown")
    return "".join(
        client.get(f"/api/v1/answers/{a['id']}{part}").content.decode() for a in answers for part in parts
    )


@pytest.fixture
def vault(add):
    return add("vault.md", KEY)


def test_a_conversation_is_private_even_from_a_superuser(api_as, ask, vault):
    answer, admin = ask(QUESTION), api_as(User.objects.create_superuser("admin"))
    address = f"/api/v1/answers/{answer['id']}"
    replies = [admin.get(address + part) for part in ("", "/events", "/receipt", "/markdown")]
    replies.append(admin.post(f"{address}/feedback", {"helpful": True}, content_type="application/json"))
    assert {reply.status_code for reply in replies} == {404}
    ask("And why?", after=answer, client=admin, status=404)


def test_a_stranger_gets_nothing_from_a_private_collection(api_as, ask, stranger, vault):
    assert "Marisol" not in json.dumps(ask(QUESTION, client=api_as(stranger)))


@pytest.mark.parametrize("change", ["unshare", "redact"])
def test_an_old_answer_is_read_through_todays_permissions(api_as, ask, change, collection, stranger, vault):
    membership, viewer = Membership.objects.create(collection=collection, user=stranger), api_as(stranger)
    answer = ask(QUESTION, client=viewer)
    follow_up = ask("When was she born?", after=answer, client=viewer)
    assert "Marisol" in answer["answer"] and "vault key" in follow_up["record"]["rewritten_question"]
    membership.delete() if change == "unshare" else Collection.objects.update(redact=True)
    later = ask("Where does she work?", after=answer, client=viewer)
    assert "Marisol" not in everything_shown(viewer, answer, follow_up, later)
    assert viewer.get(f"/api/v1/answers/{answer['id']}").json()["answer"] == SOURCE_REMOVED


@pytest.mark.parametrize("delete", [delete_document, lambda document: delete_collection(document.collection)])
def test_deleting_purges_claims_citations_near_misses_and_rewritten_questions(api, ask, delete, vault):
    answer = ask(QUESTION)
    ask("And her age?", after=ask("When was she born?", after=answer))
    assert everything_stored().count("Marisol") >= 6
    delete(vault)
    assert "Marisol" not in everything_stored()
    shown = api.get(f"/api/v1/answers/{answer['id']}").json()
    assert (shown["source_removed"], shown["citations"], shown["notices"]) == (True, [], [SOURCE_REMOVED])


def test_a_claim_goes_with_any_one_of_its_sources(add, api, ask, llm, vault):
    spare = "The spare vault key is in the safe."
    add("spare.md", spare)

    llm.script(f"Marisol keeps the vault key, and the spare is in the safe [1][2]. {spare}")
    answer = ask(QUESTION)
    assert f"safe. [1][2] {spare} [" in answer["answer"]
    delete_document(vault)
    assert "Marisol" not in everything_stored()
    assert api.get(f"/api/v1/answers/{answer['id']}").json()["answer"][:-4] == spare


def test_history_from_a_collection_that_forbids_the_llm_is_never_sent(add, ask, collection, llm, owner):
    closed = Collection.objects.create(name="Closed", owner=owner, allow_llm=False)
    add("vault.md", KEY, into=closed)
    add("staff.md", "Everyone works in the north office.")
    answer = ask(QUESTION)
    assert "Marisol" in answer["answer"]
    ask("In which office does she work?", after=answer, collections=[str(collection.id)])
    assert llm.requests and not any("Marisol" in request.text for request in llm.requests)


@pytest.mark.django_db(transaction=True)
def test_a_source_deleted_while_the_model_writes_leaves_nothing_behind(ask, llm, quoting, vault):
    def reply(request):
        delete_document(vault)
        release_connection()
        return quoting((KEY, KEY))(request)

    llm.script(reply)
    assert ask(QUESTION, status=409)["code"] == "source_deleted"
    assert "Marisol" not in everything_stored()
