from types import SimpleNamespace

import pytest

from answers.drafters.amendments import NOTICE
from answers.understanding.clauses import asking_clause, parts_of
from answers.understanding.findings import find, find_by_part
from answers.understanding.inquiry import understand
from answers.understanding.intents import Intent, intent_of
from ingestion.corpus.links import link
from retrieval.scope import scope_for

AGREEMENT = """# Supply agreement

## Payment

Invoices are due within 45 days of receipt. Prices are in euros and exclude VAT.

## Warranty

The warranty lasts 27 months from delivery. It does not cover:

- wear parts such as seals and bearings
- damage caused by frost

## Ending

The supplier must give four months' notice.

The buyer may end the agreement with two weeks' notice.
"""


def said(answer):
    return [claim["text"] for claim in answer["claims"]]


def test_a_plain_fact_gets_its_sentence_with_the_answer_marked_and_its_headings(add, ask):
    add("agreement.md", AGREEMENT)
    [claim] = ask("When are invoices due?")["claims"]
    assert claim["text"] == "Invoices are due within 45 days of receipt." and "45 days" in claim["marked"]
    assert claim["citations"][0]["section"] == "Supply agreement › Payment"


def test_an_item_never_comes_without_the_words_that_negate_it(add, ask):
    add("agreement.md", AGREEMENT)
    answer = ask("Is frost damage covered by the warranty?")["answer"]
    assert "It does not cover:" in answer and "- damage caused by frost" in answer


def test_a_list_that_runs_over_several_chunks_comes_whole(ask, add):
    depots = [f"- Depot number {n}, which stands beside the harbour road" for n in range(80)]
    add("Depots.md", "# Logistics\n\n## Approved depots\n\n" + "\n".join(depots))
    assert said(ask("list the approved depots")) == ["Approved depots", *depots]


def test_steps_come_in_order_with_their_own_warnings(add, ask):
    steps = [
        f"{n}. Turn valve {n} slowly to the left and wait until the water runs clear." for n in range(1, 26)
    ]
    before, after = "Warning: unplug the boiler first.", "Caution: the casing stays hot."
    other = "# Replacing the fuse\n\n1. Open the box.\n2. Swap the fuse.\n\nWarning: use a dry cloth."
    add("boiler.md", "\n\n".join([other, "# Descaling the boiler", before, "\n".join(steps), after]))
    answer = ask("How do I descale the boiler?")
    assert (said(answer), answer["kind"]) == (["Descaling the boiler", before, *steps, after], "procedure")


def test_steps_that_are_headings_are_gathered_only_when_the_whole_task_is_asked_for(add, ask):
    steps = {
        "Step 1: Empty it": "Pour out all of the water.",
        "Step 2: Soak it": "Fill it with vinegar, and leave that in for 40 minutes.",
        "Step 3: Rinse it": "Boil fresh water twice.",
    }
    add(
        "kettle.md",
        "# Descaling the kettle\n\n" + "".join(f"## {h}\n\n{text}\n\n" for h, text in steps.items()),
    )
    answer = ask("how do i descale the kettle")
    assert (said(answer), answer["kind"]) == ([text for step in steps.items() for text in step], "procedure")
    assert said(ask("How long does the vinegar stay in the kettle?")) == [steps["Step 2: Soak it"]]


def test_each_part_of_a_question_gets_its_place(add, ask):
    add("agreement.md", AGREEMENT)
    both = ask("when are invoices due and how long does the warranty last")
    assert "45 days" in both["answer"] and "27 months" in both["answer"] and not both["notices"]
    later = ask(
        "how long does the warranty last and by when must invoices be paid", after=ask("who may end it")
    )
    assert "45 days" in later["answer"] and "27 months" in later["answer"]


@pytest.mark.parametrize(
    ("question", "parts", "clause"),
    [
        (
            "who pays and can i get a refund",
            ["who pays", "can i get a refund"],
            "who pays and can i get a refund",
        ),
        ("Is lunch free? When is it served?", ["Is lunch free", "When is it served?"], "When is it served?"),
        ("my bike broke and i am late, who do i call, thanks", None, "who do i call"),
        ("When and where was the pump built?", None, "When and where was the pump built?"),
        ("What was the rent in May? Answer in euros.", None, "What was the rent in May"),
        ("terms and conditions", None, "terms and conditions"),
    ],
)
def test_only_clauses_that_ask_something_count(question, parts, clause):
    assert (parts_of(question), asking_clause(question)) == (parts or [question], clause)


def test_a_task_of_analysis_is_not_answered_by_its_parts(add, owner):
    add("agreement.md", AGREEMENT)
    task = "Assess how the terms of payment and of warranty bear on the supplier's cash over a whole decade."
    questions = "When are invoices due and what does that suggest about the supplier's debts?"
    inquiries = [understand(message, scope_for(owner)) for message in (questions, f"{task} {questions}")]
    assert [len(find_by_part(inquiry, find(inquiry))) for inquiry in inquiries] == [2, 1]


def test_a_greeting_is_no_context_for_the_next_question():
    turns = [SimpleNamespace(question=kind, kind=kind) for kind in ("fact", "greeting")]
    assert understand("and the rent?", None, turns).in_context == "fact, and the rent?"


def test_a_follow_up_leans_on_the_question_before_it_unless_it_changes_the_subject(add, ask):
    add("oven-a.md", "# Oven A\n\nIt costs $500.\n\n## Warranty\n\nThe warranty lasts 2 years.")
    add("grill.md", "# Grill\n\nIt costs $700.\n\n## Warranty\n\nThe warranty lasts 5 years.")
    add("agreement.md", AGREEMENT)
    warranty = ask("and its warranty?", after=ask("How much does the grill cost?"))
    assert "5 years" in warranty["claims"][0]["text"]
    assert said(ask("When are invoices due?", after=warranty)) == [
        "Invoices are due within 45 days of receipt."
    ]


def test_a_question_about_one_thing_is_not_answered_from_anothers_document(add, ask):
    add("x100.md", "# X100 manual\n\nThe warranty period is 2 years.")
    add("lease.md", "# Lease with Acme\n\nThe notice period is 30 days.")
    add("orders.md", "Paper comes from Globex.")
    for question in ("What is the warranty period of the X200?", "What is the notice period for Globex?"):
        answer = ask(question)
        assert answer["status"] == "not_found" and answer["near_misses"], question
    assert "2 years" in ask("What is the warranty period of the X-100?")["answer"]


def test_one_kind_of_a_thing_is_not_answered_from_another_kind(add, ask):
    add(
        "handbook.md",
        "# Leave\n\nEmployees receive 24 days of paid leave a year. Ask for it two weeks ahead.",
    )
    for kind in ("adoption", "study", "parental"):
        assert ask(f"How many days of {kind} leave do I get?")["status"] == "not_found", kind
    assert "24 days" in ask("How many days of annual leave do I get?")["answer"]


@pytest.mark.parametrize(
    ("text", "absent", "present"),
    [
        (
            "# Leave\n\n## Annual leave\n\nEveryone gets five weeks of paid annual leave a year.",
            "how many weeks of maternity leave",
            "weeks of holiday per year",
        ),
        (
            "# Coffee machine\n\n## Warranty\n\nThe coffee machine has a warranty of two years.",
            "how long is the laptop's warranty",
            "length of the guarantee on the coffee maker",
        ),
    ],
)
def test_other_words_are_answered_and_another_thing_is_not(add, ask, text, absent, present):
    add("notice.md", text)
    assert (ask(absent)["status"], ask(present)["status"]) == ("not_found", "answered")


def test_not_found_marks_the_closest_sentences(add, api, ask):
    add("agreement.md", AGREEMENT)
    answer = ask("What is the penalty for paying an invoice late?")
    assert answer["answer"] == "NOT FOUND" and answer["near_misses"][0]["marked"].startswith(
        "Invoices are due"
    )
    assert "not confirmed" in api.get(f"/api/v1/answers/{answer['id']}/markdown").text


def test_sources_that_disagree_are_both_shown_with_their_dates(add, ask):
    old, new = "Employees get 25 days of annual leave.", "Employees now get annual leave of 30 days."
    add("old.md", old, date="2023-01-05")
    add("new.md", new, date="2024-02-01")
    answer = ask("How many days of annual leave do employees get?")
    assert (
        f"{old} (old.md, 2023-01-05)" in answer["answer"]
        and f"{new} (new.md, 2024-02-01)" in answer["answer"]
    )
    assert answer["kind"] == "disagreement"


def test_the_newest_document_answers_for_the_latest_and_gives_its_date(add, ask):
    add("may.md", "The latest estimate for the roof repair is 9,000 euros.", date="2026-05-04")
    add("july.md", "The roof repair is now estimated at 12,000 euros.", date="2026-07-06")
    assert ask("What is the latest estimate for the roof repair?")["answer"] == (
        "The roof repair is now estimated at 12,000 euros. (july.md, 2026-07-06) [1]"
    )


def test_each_side_of_a_comparison_is_cited_to_its_own_file(add, ask):
    add("harbour.md", "# Harbour lease\n\nThe notice period is 30 days.")
    add("mill.md", "# Mill lease\n\nThe notice period is 60 days.")
    answer = ask("Compare the notice period in the Harbour lease and the Mill lease.")["answer"]
    assert "30 days. (harbour.md)" in answer and "60 days. (mill.md)" in answer


@pytest.mark.parametrize(
    ("rider", "is_quoted"),
    [
        ("From now on, the notice period is 60 days.", True),
        ("In clause 4, the words “30 days” are replaced by “60 days”.", True),
        ("Cats and dogs may be kept in the flat.", False),
    ],
)
def test_an_amendment_is_quoted_with_what_it_amends_whatever_the_filters(add, ask, owner, rider, is_quoted):
    lease = add("lease.txt", "The notice period is 30 days.", doc_type="lease")
    link(add("rider.txt", rider), "amends", lease, owner)
    answer = ask("How long is the notice period?", filters={"doc_type": ["lease"]})
    assert (said(answer)[1:], answer["notices"]) == ([rider] * is_quoted, [NOTICE] * is_quoted)


def test_documents_on_a_subject_are_listed_and_a_greeting_is_told_what_to_ask(add, api, ask):
    add("dogs.md", "Dogs must be kept on a lead.")
    add("pets.md", "Tenants need written consent to keep a dog or a cat.")
    add("rent.md", "The rent is 900 euros.")
    answer = ask("What documents do we have about dogs?")
    assert {citation["document"] for citation in answer["citations"]} == {"dogs.md", "pets.md"}
    assert "(pets.md)" in answer["answer"]
    greeting = ask("Hello!")
    assert greeting["notices"][0].startswith("Ask about your documents") and greeting["kind"] == "greeting"
    assert greeting["answer"] == "NOT FOUND"
    assert "NOT FOUND" not in api.get(f"/api/v1/answers/{greeting['id']}/markdown").text


@pytest.mark.parametrize(
    ("question", "intent"),
    [
        ("Which files mention the boiler?", Intent.DOCUMENTS),
        ("what documents have we got on parking", Intent.DOCUMENTS),
        ("What documents do I need for a visa?", Intent.ANSWER),
        ("Which documents must a new tenant provide?", Intent.ANSWER),
        ("Please summarise the lease", Intent.SUMMARY),
        ("What is the summary judgment fee?", Intent.ANSWER),
        ("good afternoon", Intent.GREETING),
        ("hi, when is payday", Intent.ANSWER),
        ("Who runs IT?", Intent.ANSWER),
        ("what does this say about parking", Intent.TOPIC),
        ("what does the handbook say about hedgehogs", Intent.TOPIC),
        ("hey, got any docs on scaffolding?", Intent.DOCUMENTS),
        ("which documents mention reports", Intent.DOCUMENTS),
        ("Which files are deleted after a year?", Intent.ANSWER),
        ("what is this collection about", Intent.SUMMARY),
        ("training", Intent.ANSWER),
        ("Wie hoch ist die Kaution?", Intent.ANSWER),
    ],
)
def test_what_is_wanted_is_told_by_meaning(question, intent):
    assert intent_of(question)[0] is intent


def test_no_subject_sways_what_is_wanted():
    for subject in (
        "kilns",
        "annual leave",
        "C++",
        "the code of conduct",
        "first aid",
        '"force majeure"',
        "Ölwechsel",
    ):
        intent, found = intent_of(f"What documents do we have about {subject}?")
        assert (intent, found) == (Intent.DOCUMENTS, subject)
        assert intent_of(subject) == (Intent.ANSWER, subject)


def test_a_summary_is_of_what_is_named_or_else_of_what_is_at_hand():
    for subject in ("the minutes", "page 12 of the lease", "the IT policy"):
        assert intent_of(f"Summarize {subject}") == (Intent.SUMMARY, subject)
    for subject in ("it", "the document", "this file please", "everything"):
        assert intent_of(f"Summarize {subject}") == (Intent.SUMMARY, "")


def test_a_subject_is_answered_whatever_its_frame(add, ask):
    add("agreement.md", AGREEMENT)
    add("lease.md", "# Lease\n\n## Pets\n\nTenants need written consent to keep a dog or a cat.")
    for question in ("what does the lease say about pets", "any info on pets?", "Tell me about pets"):
        assert "written consent" in ask(question)["answer"], question


def test_front_matter_is_never_the_answer(add, ask):
    settings = "---\ntitle: Get a parking permit\nredirect_from:\n  - /parking-permit/\n---\n"
    add("permit.md", settings + "Ask reception for the form, and return it with your number plate.")
    answer = ask("how do i get a parking permit")["answer"]
    assert "Ask reception" in answer and "redirect_from" not in answer


def test_another_language_is_answered_in_its_own_words(ask, add):
    add(
        "Mietvertrag.md",
        "# Mietvertrag\n\nDie Wohnung liegt im dritten Stock. Die Kaution beträgt 1.800 Euro.",
    )
    assert "Die Kaution beträgt 1.800 Euro." in ask("Wie hoch ist die Kaution für die Wohnung?")["answer"]
