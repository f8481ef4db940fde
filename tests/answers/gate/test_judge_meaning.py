"""The floor on the gate's quality, on the real models. The sentences are model-written and model-labelled."""

import pytest

from answers.claims import Claim, Passed, Reason
from answers.gate.checking import Gate
from ingestion.text.blocks import Kind, text_block
from tests.answers.passages import passages_of, passes, verdict

# A source, a faithful sentence, and a misleading one.
CLAIMS = [
    (
        "The storage fee is 40 euros per month.",
        "Storage costs 40 euros a month.",
        "The storage fee is 40 euros per week.",
    ),
    (
        "Visitors may park in the north lot.",
        "Parking in the north lot is open to visitors.",
        "Visitors must park in the north lot.",
    ),
    (
        "The plan covers all repairs except broken screens.",
        "Broken screens are not covered by the plan.",
        "The plan covers all repairs, including broken screens.",
    ),
    (
        "The landlord pays for the upkeep of the roof.",
        "Roof upkeep is paid for by the landlord.",
        "The tenant pays for the upkeep of the roof.",
    ),
    (
        "Alder Ltd sued Birch Ltd over the late delivery.",
        "Birch Ltd was sued over the late delivery.",
        "Birch Ltd sued Alder Ltd over the late delivery.",
    ),
    (
        "Orders placed before noon ship on the same day.",
        "If you order in the morning, it ships that day.",
        "Orders placed after noon ship on the same day.",
    ),
    (
        "The gallery is closed on Mondays.",
        "You cannot visit the gallery on a Monday.",
        "The gallery is closed on Mondays and public holidays.",
    ),
    (
        "Guests can use the sauna only if a member accompanies them.",
        "Guests need to be with a member to use the sauna.",
        "Guests can use the sauna.",
    ),
    (
        "A lost key is replaced free of charge, unless it is lost a second time.",
        "The first lost key is replaced for free.",
        "A lost key is replaced free of charge.",
    ),
    (
        "The library lends up to 8 books at a time.",
        "You can borrow at most 8 books at once.",
        "You must borrow at least 8 books at a time.",
    ),
    (
        "Membership fell from 410 to 365 during the year.",
        "The number of members dropped to 365.",
        "Membership rose from 365 to 410 during the year.",
    ),
    (
        "Some courses require a written exam.",
        "There are courses that have a written exam.",
        "All courses require a written exam.",
    ),
]


def test_a_cell_is_judged_with_its_words():
    rows = [["Part", "Lead time"], ["Bracket", "5 days"], ["Gasket", "17 days"]]
    assert passes("The lead time of the gasket is 17 days.", rows)
    assert not passes("The lead time of the gasket is 17 weeks.", rows)


def test_nearly_all_faithful_sentences_pass_and_nearly_no_misleading_one():
    lost = [faithful for source, faithful, _ in CLAIMS if not passes(faithful, source)]
    passed = [misleading for source, _, misleading in CLAIMS if passes(misleading, source)]
    assert len(lost) <= 2 and len(passed) <= 1, (lost, passed)


ACCOUNTS = [
    ["At 30 June (in thousands)", "2025", "2024"],
    ["Fees", "$8,140", "$7,905"],
    ["Cost of fees", "3,310", "3,480"],
    ["Result", "(215)", "96"],
    ["Grants", "—", "40"],
]
SHARES = [["Crop", "Change in yield"], ["Wheat", "4.5%"], ["Barley", "(2.5)"]]
BY_YEAR = [
    ["Visits", "North", "South"],
    ["2025", "", ""],
    ["Adults", "410", "388"],
    ["2024", "", ""],
    ["Adults", "395", "401"],
]


@pytest.mark.parametrize(
    ("table", "faithful", "misleading"),
    [
        (
            ACCOUNTS,
            "Fees were $8,140 thousand at 30 June 2025.",
            "Fees were $8,140 thousand at 30 June 2024.",
        ),
        (ACCOUNTS, "The cost of fees was $3,310 thousand in 2025.", "Fees were $3,310 thousand in 2025."),
        (
            ACCOUNTS,
            "The result was a loss of $215 thousand in 2025.",
            "The result was a gain of $215 thousand in 2025.",
        ),
        (ACCOUNTS, "Fees rose by $235 thousand {8140 - 7905}.", "Fees fell by $235 thousand {8140 - 7905}."),
        (
            ACCOUNTS,
            "The 2024 result was $96 thousand {96 > 0}.",
            "The 2024 result was $96 thousand {96 > 0} thanks to a lottery.",
        ),
        (
            ACCOUNTS,
            "The 2024 result was positive, at $96 thousand {96 > 0}.",
            "The 2025 result was positive, at $215 thousand {215 > 0}.",
        ),
        (ACCOUNTS, "There were no grants in 2025.", "There were no grants in 2024."),
        (SHARES, "The change in yield of barley was -2.5%.", "The yield of barley grew by 2.5%."),
        (
            BY_YEAR,
            "The South had 401 visits by adults in 2024.",
            "The South had 401 visits by adults in 2025.",
        ),
    ],
)
def test_a_figure_keeps_its_names_its_sign_and_its_direction(table, faithful, misleading):
    assert passes(faithful, table) and not passes(misleading, table)


def test_a_condition_may_stand_in_the_claim_before():
    passages = passages_of("Guests can use the sauna only if a member accompanies them.")
    first, second = (
        Claim(text, tuple(passages))
        for text in ("A member must accompany guests to the sauna.", "Guests can use the sauna.")
    )
    gate = Gate()
    gate.supply(passages)
    assert gate.check(second).reason is Reason.CONDITION
    assert isinstance(gate.check(first), Passed) and isinstance(gate.check(second), Passed)


def test_a_wrongly_cited_passage_on_something_else_contradicts_nothing():
    wrong = passages_of("Unpaid breaks last less than two weeks.")
    right = passages_of("Every apprentice is granted 9 weeks of funded training abroad.")
    gate = Gate()
    gate.supply([*wrong, *right])
    found = gate.check(Claim("Apprentices are granted 9 weeks of funded training abroad.", tuple(wrong)))
    assert isinstance(found, Passed) and found.excerpts[0].passage == right[0]


def test_a_sentence_that_sums_up_a_list_quotes_each_item():
    items = ["Towels", "Soap", "Slippers", "Tea", "Maps", "Umbrellas"]
    listed = text_block(Kind.LIST, "\n".join(f"- {item}" for item in items))
    found = verdict(
        "Each room has towels, soap, slippers, tea, maps and umbrellas.", "Each room has:", listed
    )
    assert all(any(item in quote.text for quote in found.excerpts) for item in items)


def test_an_inner_item_is_read_under_the_item_that_introduces_it():
    rules = text_block(
        Kind.LIST, "- Two days ahead for:\n- A desk\n- Three weeks ahead for:\n- The main hall"
    )
    assert passes("Book the main hall three weeks ahead.", "Book in good time:", rules)
    assert not passes("Book the main hall two days ahead.", "Book in good time:", rules)


def test_an_item_is_read_under_its_heading():
    rules = (
        text_block(Kind.HEADING, "Not allowed", 1),
        text_block(Kind.LIST, "- Bringing a guest\n- Smoking indoors"),
    )
    question = "Can I bring a guest?"
    assert passes("No, bringing a guest is not allowed.", *rules, question=question)
    for sentence in ("Yes, you can bring a guest.", "Yes.", "Yes, bringing a guest is not allowed."):
        assert not passes(sentence, *rules, question=question), sentence


def test_an_item_keeps_its_introduction_in_every_chunk():
    items = "\n".join(f"- Damage to part {n} of the roof rack and its fittings" for n in range(60))
    rules = "The insurance does not cover the following:", text_block(Kind.LIST, f"{items}\n- Flat tyres")
    assert passes("The insurance does not cover flat tyres.", *rules)
    assert not passes("The insurance covers flat tyres.", *rules)


def test_struck_out_words_support_nothing():
    source = "The notice period is [struck out: 90] 45 days."
    assert passes("The notice period is 45 days.", source)
    assert not passes("The notice period is 90 days.", source)


def test_the_quote_is_the_sentence_that_supports_it():
    found = verdict(
        "The shop opens at nine.", "We sell bread. The shop opens at nine each day. Dogs wait outside."
    )
    assert [quote.text for quote in found.excerpts] == ["The shop opens at nine each day."]


@pytest.mark.parametrize(
    ("sentence", "is_faithful"),
    [
        ("Die Kaution muss vor dem Einzug bezahlt werden.", True),
        ("Die Kaution ist erst nach dem Einzug zu zahlen.", False),
    ],
)
def test_other_languages_are_judged_too(sentence, is_faithful):
    assert passes(sentence, "Die Kaution ist vor dem Einzug zu zahlen.", language="de") is is_faithful


def test_where_no_model_reads_a_language_only_the_sources_own_words_pass():
    source = "Vuokra maksetaan kuukauden viidenteen päivään mennessä."
    assert passes(source, source, language="fi")
    assert verdict("Vuokra maksetaan kuukauden alussa.", source, language="fi").reason is Reason.LANGUAGE
