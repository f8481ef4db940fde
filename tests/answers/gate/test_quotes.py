import subprocess
import sys
import uuid

import pytest

from answers.claims import Claim, Quote
from answers.gate.checking import Gate
from answers.gate.verdicts import Passed, Reason
from ingestion.text.blocks import Kind, as_markdown, text_block
from tests.answers.passages import blocks_of, passages_of, verdict

SOURCE = "The tenant’s “final” certificate is due within 45 days. Rent is paid monthly."
CLAIM = "The certificate is due within 45 days."


@pytest.mark.parametrize(
    "quote",
    [
        'The tenant\'s "final" certificate is due within 45 days.',
        "The  tenant’s\n“final” certiﬁcate is due within 45\u00a0days.",
    ],
)
def test_whitespace_ligatures_and_quotation_marks_may_differ_and_the_sources_own_text_is_shown(quote):
    [excerpt] = verdict(CLAIM, SOURCE, quote=quote).excerpts
    assert excerpt.text == "The tenant’s “final” certificate is due within 45 days."


@pytest.mark.parametrize(
    "quote",
    [
        "Certificate is due within 45 days",
        "certificate is due … 45 days",
        "certificate is due in 45 days",
        "certificate is due within 4",
        "5 days. Rent is paid",
        "ificate is due within 45 days",
        " ",
    ],
)
def test_nothing_looser_matches(quote):
    assert verdict(CLAIM, SOURCE, quote=quote).reason == Reason.QUOTE_NOT_FOUND


def test_a_passage_that_was_not_supplied_cannot_be_cited():
    claim = Claim(CLAIM, (Quote(uuid.uuid4(), SOURCE),))
    assert Gate(passages_of(SOURCE)).check(claim).reason == Reason.UNKNOWN_PASSAGE


def test_a_claim_needs_a_quote():
    assert verdict(CLAIM, SOURCE, quote=[]).reason == Reason.NO_QUOTE


def test_one_false_quote_among_true_ones_fails_the_claim():
    assert verdict(CLAIM, SOURCE, quote=[SOURCE, "Pets are welcome here."]).reason == Reason.QUOTE_NOT_FOUND


def test_a_quote_of_two_words_supports_nothing():
    assert verdict(CLAIM, SOURCE, quote="45 days").reason == Reason.QUOTE_TOO_SHORT


def test_a_true_quote_about_something_else_supports_nothing():
    refusal = verdict("The landlord repairs the roof.", SOURCE, quote="Rent is paid monthly.")
    assert refusal.reason == Reason.UNRELATED


def test_repeating_the_question_is_no_support():
    question = "Is the monthly parking permit free for visitors?"
    claim = "The monthly parking permit is free for visitors."
    assert verdict(claim, SOURCE, quote="Rent is paid monthly.", question=question).reason == Reason.UNRELATED


def test_an_unrelated_extra_quote_is_not_shown():
    passed = verdict(CLAIM, SOURCE, quote=["certificate is due within 45 days", "Rent is paid monthly."])
    assert [excerpt.text for excerpt in passed.excerpts] == ["certificate is due within 45 days"]


@pytest.mark.parametrize("markup", ["![x](/a.png)", "<img src=x>", "[here](/away)"])
def test_a_claim_cannot_carry_markup(markup):
    assert verdict(f"{CLAIM} {markup}", SOURCE).reason == Reason.MARKUP


def test_a_quote_cannot_join_a_repeated_header_to_later_rows():
    table = [["Part", "Price"], *([f"Bolt {n}", str(n)] for n in range(400))]
    later = passages_of(table)[2]
    claim = Claim(later.text, (Quote(later.chunk_id, later.text),))
    assert Gate([later]).check(claim).reason == Reason.QUOTE_NOT_FOUND


def test_every_excerpt_stands_at_its_offset_in_the_document():
    table = [["Part", "Price"], *([f"Bolt {n}", str(n)] for n in range(80))]
    contents = [
        "Opening words.",
        text_block(Kind.HEADING, "Prices", 2),
        "They are net.",
        table,
        "Closing words.",
    ]
    document, found = as_markdown(blocks_of(*contents)), []
    for passage in passages_of(*contents):
        for line in filter(None, passage.text.split("\n")):
            passed = Gate([passage]).check(Claim(line, (Quote(passage.chunk_id, line),)))
            found += passed.excerpts if isinstance(passed, Passed) else []
    assert len(found) > 80
    assert all(document[excerpt.offset :].startswith(excerpt.text) for excerpt in found)


def test_the_gate_imports_no_django():
    code = "import sys, answers.gate.checking; sys.exit('django' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
