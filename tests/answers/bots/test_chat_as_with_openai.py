import openai
import pytest
from django.utils import timezone

from answers.models import Answer, Conversation
from ingestion.models import Collection, Membership
from tests.fake_llm import Failure

PRICE, GATE = "What is the price of oven B?", "What is the code for the side gate?"


@pytest.fixture
def connect(site, new_key):
    return lambda **limits: openai.OpenAI(base_url=f"{site}/v1", api_key=new_key(**limits), max_retries=0)


def chat(client, *texts, model="Handbook", **options):
    turns = [{"role": ("user", "assistant")[n % 2], "content": text} for n, text in enumerate(texts)]
    messages = [{"role": "system", "content": "Be helpful."}, *turns]
    return client.chat.completions.create(model=model, messages=messages, **options)


def said(*arguments, **options):
    return chat(*arguments, **options).choices[0].message.content


def test_a_collection_is_a_model_that_answers_alike_streamed_or_not(connect, gates, ovens, site):
    client = connect()
    assert [model.id for model in client.models.list()] == ["Handbook", "Site / Gates", "All collections"]
    assert client.models.retrieve("Site / Gates").id == "Site / Gates"
    whole = chat(client, PRICE, temperature=0.7, max_tokens=500, user="U1")
    text = whole.choices[0].message.content
    assert text.startswith(f"Oven B costs $700. [1]\n\n[1] [oven-b.md]({site}/sources/")
    assert whole.footnote["citations"][0]["document_id"] == str(ovens.id)
    assert Conversation.objects.get().end_user == "U1"

    parts = [{"type": "text", "text": PRICE}]
    *chunks, last = chat(client, parts, stream=True, stream_options={"include_usage": True}, user="U1")
    assert "".join(chunk.choices[0].delta.content or "" for chunk in chunks) == text
    assert (chunks[-1].choices[0].finish_reason, last.choices, last.usage) == ("stop", [], whole.usage)

    assert said(client, GATE).startswith("NOT FOUND")
    assert "4471" in said(client, GATE, model="site / gates")
    assert said(client, PRICE, extra_body={"filters": {"tags": ["old"]}}).startswith("NOT FOUND")


def test_a_follow_up_depends_only_on_the_messages_that_were_sent(add, connect, ovens):
    client = connect()
    price = said(client, PRICE)
    assert "2 years" in said(client, PRICE, price, "What is the warranty of oven A?")
    assert "5 years" in said(client, PRICE, price, "And its warranty?")  # The second question, edited.
    assert "5 years" in said(client, PRICE, "Made up.", "Is it heavy?", "Made up.", "And its warranty?")

    add("firm.md", "The firm was founded by Ada Quill.\n\nAda Quill was born in 1961.")
    founder = said(client, "Who founded the firm?")
    followed = chat(client, "Who founded the firm?", founder, "When was she born?")
    assert followed.footnote["record"]["rewritten_question"] == "Who founded the firm, When was she born?"
    assert "1961" in followed.choices[0].message.content


def test_earlier_replies_from_a_collection_without_the_llm_do_not_reach_it(connect, gates, llm, ovens):
    Collection.objects.filter(id=gates.collection_id).update(allow_llm=False)
    llm.script("NOT FOUND")
    client = connect()
    code = said(client, GATE, model="Site / Gates")
    for reply in (code, "It is 4471."):
        chat(client, GATE, reply, PRICE)
    assert "4471" in code and llm.requests and not any("4471" in request.text for request in llm.requests)


def test_a_failing_model_server_is_an_error_streamed_or_not(connect, llm, ovens):
    llm.script(Failure(401))
    with pytest.raises(openai.InternalServerError) as failure:
        chat(connect(), PRICE)
    with pytest.raises(openai.APIError) as streamed:
        list(chat(connect(), PRICE, stream=True))
    assert (
        failure.value.status_code == 502 and streamed.value.code == failure.value.code == "model_server_error"
    )


def test_one_model_answers_from_all_that_the_key_may_read(collection, connect, gates, ovens):
    client, narrow = connect(), connect(collections=[collection.id])
    model = client.models.retrieve("All collections").id
    assert "4471" in said(client, GATE, model=model) and "$700" in said(client, PRICE, model=model)
    assert said(narrow, GATE, model=model).startswith("NOT FOUND")


def test_a_client_in_a_container_is_served_or_told_the_remedy(connect):
    client = connect()
    client.models.list(extra_headers={"Host": "host.docker.internal:8000"})
    with pytest.raises(
        openai.BadRequestError, match=r"“web”\. Add that name to RAG_ALLOWED_HOSTS"
    ) as refusal:
        client.models.list(extra_headers={"Host": "web:8000"})
    assert refusal.value.code == "unknown_host"


def test_keys_keep_their_limits(collection, connect, gates, ovens, settings, stranger):
    narrow = connect(collections=[collection.id], read_only=True)
    assert [model.id for model in narrow.models.list()] == ["Handbook", "All collections"]
    assert "$700" in said(narrow, PRICE)
    for client in (narrow, connect(user=stranger)):
        with pytest.raises(openai.NotFoundError):
            chat(client, GATE, model=str(gates.collection_id), stream=True)
    with pytest.raises(openai.AuthenticationError):
        chat(connect(expires_at=timezone.now()), PRICE)
    settings.RATE_LIMIT, hasty = 1, connect()
    hasty.models.list()
    with pytest.raises(openai.RateLimitError) as refusal:
        chat(hasty, PRICE)
    assert refusal.value.code == "rate_limited" and int(refusal.value.response.headers["Retry-After"]) > 0


def test_namesakes_go_by_their_ids_and_what_cannot_be_served_is_refused(collection, connect, owner, stranger):
    client = connect()
    image = [{"type": "image_url", "image_url": {"url": "data:,"}}]
    for texts, options, cause in [
        ([image], {}, "text only"),
        ([], {}, "role"),
        ([" "], {}, "Write a question"),
        ([PRICE], {"n": 2}, "n: "),
        ([PRICE], {"response_format": {"type": "json_object"}}, "response_format"),
        ([PRICE], {"extra_body": {"tags": ["old"]}}, "filters"),
        ([PRICE], {"extra_body": {"filters": {"colour": ["red"]}}}, "filters.colour"),
    ]:
        with pytest.raises(openai.UnprocessableEntityError, match=cause):
            chat(client, *texts, **options)
    assert not Answer.objects.exists()
    namesake = Collection.objects.create(name="handbook", owner=stranger)
    Membership.objects.create(collection=namesake, user=owner)
    assert {model.id for model in client.models.list()} == {
        str(collection.id),
        str(namesake.id),
        "All collections",
    }
