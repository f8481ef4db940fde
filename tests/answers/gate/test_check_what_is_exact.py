from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from answers.claims import Claim, Passed, Reason, Refused
from answers.gate import checking, conditions, support
from answers.gate.checking import Gate
from answers.gate.entailment import Judgment
from ingestion.text.blocks import as_markdown
from retrieval.text.excerpts import Excerpt
from retrieval.text.lines import lines_of
from tests.answers.passages import blocks_of, passages_of, passes, verdict

RESULTS = (
    "Results (in millions)",
    [["", "2024", "2023"], ["Sales", "$1,577", "$1,373"], ["Profit", "300", "(25)"]],
)


@pytest.fixture(scope="module")
def credulous():
    """A model that believes everything, so that only code can refuse."""
    with pytest.MonkeyPatch.context() as patch:
        for module in (checking, conditions, support):
            patch.setattr(module, "judge", lambda *_: Judgment(1, 0))
        yield


def test_a_figure_from_a_table_cites_its_cell_and_keeps_its_column():
    [cell] = verdict("Sales were $1.577 billion in 2024.", *RESULTS).excerpts
    assert (cell.text, cell.cell) == ("$1,577", ("Sales", "2024", "in millions"))
    assert not passes("Sales were $1,373 million in 2024.", *RESULTS)
    assert not passes("Profit was $1,577 million in 2024.", *RESULTS)


def test_the_scale_that_one_row_names_is_not_that_of_the_others():
    rows = [["", "North", "South"], ["Visitors (millions)", "18", "9"], ["Change", "2.6", "0.3"]]
    [passage] = passages_of(rows)
    assert [line.cells[0].cell.unit for line in lines_of(passage)] == ["millions", ""]
    [passage] = passages_of(
        [["", "Group", "Group"], ["Year (in millions)", "2024", "2023"], ["Sales", "18", "9"]]
    )
    assert lines_of(passage)[-1].cells[0].cell.unit == "in millions"


@pytest.mark.parametrize(
    ("sentence", "source", "holds"),
    [
        ("The fee is 1577 euros.", "The fee is €1,577.", True),
        ("The fee is about €1,600.", "The fee is €1,577.", False),
        ("The fee is $1,577.", "The fee is €1,577.", False),
        ("The grant is $1.6 million.", "The grant is $1,577,000.", True),
        ("The grant is $2 million.", "The grant is $1,577,000.", False),
        ("Staff get 3 days.", "Staff get three days off.", True),
        ("Staff get four days.", "Staff get three days off.", False),
        ("Output changed by -5%.", "Output changed by 5% then.", False),
        ("It opens on 3 March 2025.", "It opens on March 3, 2025 for all.", True),
        ("It opens on 4 March 2025.", "It opens on March 3, 2025 for all.", False),
        ("The X200 is blue.", "The X-200 comes in blue.", True),
        ("The X200 is blue.", "The X2000 comes in blue.", False),
    ],
)
def test_code_alone_holds_numbers_dates_and_codes_to_their_source(credulous, sentence, source, holds):
    assert passes(sentence, source) is holds


@pytest.mark.parametrize(
    ("sentence", "shown"),
    [
        ("Sales rose by $204 million {1,577 - 1,373}.", "1577 − 1373 = 204"),
        ("Sales rose by 14.9% {(1577 - 1373) / 1373}.", "(1577 − 1373) ÷ 1373 = 0.1486"),
        ("Daily sales were $4.3 million {1577 / 365}.", "1577 ÷ 365 = 4.3205"),
        (
            "Sales grew by 7.2% a half year {(1577 / 1373) ^ (1/2) - 1}.",
            "(1577 ÷ 1373) ^ (1 ÷ 2) − 1 = 0.07172",
        ),
        ("Sales were higher in 2024 {1577 > 1373}.", "1577 > 1373"),
        ("Sales rose by $214 million {1577 - 1373}.", None),
        ("Sales rose by $204 billion {1577 - 1373}.", None),
        ("Sales rose by $77 million {1577 - 1500}.", None),
        ("Sales were lower in 2024 {1577 < 1373}.", None),
        ("Sales were $730 million {365 * 2}.", None),
        ("Sales were huge {1577 ^ 1577 ^ 1577}.", None),
        ("Sales were huge {__import__('os')}.", None),
        ("Sales were $1,577.", None),
    ],
)
def test_a_calculation_is_redone_from_quoted_numbers(credulous, sentence, shown):
    assert getattr(verdict(sentence, *RESULTS, question="How did sales grow?"), "calculation", None) == shown


def test_a_later_sentence_may_calculate_with_an_earlier_result(credulous):
    gate = Gate("What were the profit margin and its double?")
    gate.supply(passages := passages_of(*RESULTS))
    assert gate.check(Claim("The margin was 19.0% {300 / 1577}.", tuple(passages))).calculation
    gate.supply(elsewhere := passages_of("The shop sells bread."))
    later = gate.check(Claim("Its double is 38.0% {19.0 * 2}.", tuple(elsewhere)))
    assert {quote.text for quote in later.excerpts} == {"300", "$1,577"}


def test_a_question_is_no_claim_unless_it_is_an_item(credulous):
    source = "Before you leave, check that the oven is off."
    assert not passes("Is the oven off?", source) and passes("- Is the oven off?", source)


def test_a_passage_that_was_not_supplied_supports_nothing():
    [passage] = passages_of("The rent is 900 euros.")
    assert Gate().check(Claim(passage.text, (passage,))) == Refused(Reason.UNKNOWN_PASSAGE)


@given(st.integers(10, 10**7), st.integers(10, 10**7))
def test_no_other_number_than_the_sources_passes(credulous, stated, claimed):
    assert passes(f"They store {claimed:,} crates.", f"We store {stated} crates here.") is (stated == claimed)


words = st.lists(st.sampled_from(["pump", "valve", "not", "12", "kg", "größe", "水"]), min_size=2, max_size=9)
paragraphs = st.lists(words.map(lambda each: f"The {' '.join(each)}."), min_size=1, max_size=40).map(" ".join)


@given(st.lists(paragraphs, min_size=1, max_size=4), st.data())
def test_a_copy_passes_only_whole_and_at_its_place_in_the_document(texts, data):
    passage = data.draw(st.sampled_from(passages_of(*texts)))
    whole = data.draw(st.sampled_from(lines_of(passage))).excerpt
    gate = Gate()
    gate.supply([passage])
    [quote] = gate.check(Claim(whole.text, quote=replace(whole, offset=0))).excerpts
    assert as_markdown(blocks_of(*texts))[quote.offset :].startswith(quote.text)
    cut = Excerpt(passage, whole.start + data.draw(st.integers(1, 4)), whole.end, 0)
    assert not isinstance(gate.check(Claim(cut.text, quote=cut)), Passed)
    assert not isinstance(gate.check(Claim(f"{whole.text} More.", quote=whole)), Passed)


def test_answering_without_an_llm_never_loads_the_entailment_model(add, ask, monkeypatch):
    monkeypatch.setattr("answers.gate.entailment.local_model", None)
    add("rent.md", "The rent is 900 euros a month.")
    assert ask("How much is the rent?")["status"] == "answered"
