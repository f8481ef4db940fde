import pytest

from answers.models import Answer

JSON = "application/json"
ONE, OTHER = {"X-End-User": "U1"}, {"X-End-User": "U2"}


def ask(api, headers, question="What is the price of oven B?", **body):
    return api.post("/api/v1/ask", {"question": question} | body, JSON, headers=headers)


def test_a_conversation_is_reached_only_for_its_own_end_user(api, client, ovens, owner):
    first = ask(api, ONE).json()
    answer, conversation = f"/api/v1/answers/{first['id']}", f"/api/v1/conversations/{first['conversation']}"
    for headers in (OTHER, {}):
        paths = [
            answer,
            f"{answer}/events",
            f"{answer}/markdown",
            f"{answer}/receipt",
            f"{conversation}/answers",
        ]
        replies = [api.get(path, headers=headers) for path in paths]
        replies += [
            ask(api, headers, conversation=first["conversation"]),
            api.post(f"{answer}/feedback", {"helpful": True}, JSON, headers=headers),
            api.delete(conversation, headers=headers),
        ]
        assert {reply.status_code for reply in replies} == {404}
        assert api.get("/api/v1/conversations", headers=headers).json() == {"items": [], "count": 0}
    client.force_login(owner)
    assert first["conversation"] not in client.get("/").text

    assert (
        "5 years" in ask(api, ONE, "And its warranty?", conversation=first["conversation"]).json()["answer"]
    )
    [listed] = api.get("/api/v1/conversations", headers=ONE).json()["items"]
    assert (listed["id"], listed["title"]) == (first["conversation"], first["question"])
    page = api.get(f"{conversation}/answers?offset=1", headers=ONE).json()
    assert (page["count"], page["items"][0]["question"]) == (2, "And its warranty?")
    assert api.delete(conversation, headers=ONE).status_code == 204
    assert not Answer.objects.exists()


def test_two_bots_may_use_the_same_id(api, api_as, stranger):
    ask(api, ONE)
    assert api_as(stranger).get("/api/v1/conversations", headers=ONE).json()["count"] == 0


@pytest.mark.parametrize("name", ["", " ", "a\x00", "x" * 201])
def test_a_bad_id_is_refused_and_not_taken_for_the_bot_itself(api, name):
    assert ask(api, {"X-End-User": name}).status_code == 422
