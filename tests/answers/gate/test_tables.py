import pytest

from answers.claims import Claim, Operation, Quote, Tally
from answers.gate.cells import cells_of
from answers.gate.checking import Gate
from answers.gate.verdicts import Passed, Reason, Refused
from tests.answers.passages import passages_of, verdict

RESULTS = (
    "Results (in millions, except per share amounts)",
    [
        ["", "2018", "2017"],
        ["Revenue", "1,577", "1,373"],
        ["Cost of revenue", "900", "900"],
        ["Other income", "(370)", "25"],
        ["Earnings per share", "8.89", "7.93"],
    ],
)
REVENUE = "| Revenue | 1,577 | 1,373 |"


def test_a_figure_from_a_quoted_row_cites_its_cell_with_row_column_and_unit():
    [excerpt] = verdict("Revenue in 2018 was $1.577 billion.", *RESULTS, quote=REVENUE).excerpts
    assert excerpt.text == "1,577"
    assert excerpt.cell[3:] == ("Revenue", "2018", "in millions")


def test_of_two_equal_cells_the_one_that_the_claim_means_is_cited():
    [excerpt] = verdict("Cost of revenue was 900 million in 2017.", *RESULTS, quote="900").excerpts
    assert excerpt.cell.column == "2017"


@pytest.mark.parametrize(
    "claim",
    [
        "Other income was -370 million in 2018.",
        "Other income was a loss of $370 million in 2018.",
        "Earnings per share were 8.89 in 2018.",
    ],
)
def test_cells_are_read_as_a_table_means_them(claim):
    assert isinstance(verdict(claim, *RESULTS), Passed)


@pytest.mark.parametrize(
    "claim",
    [
        "Revenue in 2017 was 1,577 million.",
        "Cost of revenue in 2018 was 1,577 million.",
        "Revenue in 2018 was $1,577.",
        "In 2018, revenue was 1,577 million and other income was 25 million.",
        "Revenue in 2018 was 1,577 thousand.",
        "Revenue in 2018 was 1,577%.",
        "Revenue in 2016 was 1,577 million.",
        "Other income was 370 million in 2018.",
        "Earnings per share were 8.89 million in 2018.",
    ],
)
def test_another_row_column_unit_or_sign_is_refused(claim):
    assert isinstance(verdict(claim, *RESULTS), Refused)


def test_a_claim_may_use_a_rows_other_cells_and_cites_them():
    table = [["Firm", "Country", "Lead time"], ["Acme", "Chile", "12 days"], ["Globex", "Peru", "—"]]
    passed = verdict(
        "Acme, whose country is Chile, needs 12 days.", table, quote="| Acme | Chile | 12 days |"
    )
    assert [excerpt.text for excerpt in passed.excerpts] == ["Chile", "12 days"]
    assert verdict("The lead time of Globex is 12 days.", table).reason == Reason.MISPLACED_NUMBER


def test_rows_that_differ_only_in_a_number_are_told_apart():
    table = [["Part", "Lead time (days)"], ["Bolt 12", "5"], ["Bolt 13", "9"]]
    assert isinstance(verdict("The lead time of Bolt 13 is 9 days.", table), Passed)
    assert verdict("The lead time of Bolt 13 is 13.", table).reason == Reason.MISPLACED_NUMBER
    assert verdict("The lead time of Bolt 13 is 5 days.", table).reason == Reason.MISPLACED_NUMBER


def test_every_cell_passes_with_its_own_labels_in_every_chunk_of_a_long_table():
    table = [["Part", "Price", "Note"], *([f"Bolt {n}", f"({n}.5)", "a | b"] for n in range(100))]
    passages = passages_of("Prices in thousands of euros", table)
    cells = [(passage, cell) for passage in passages for cell in cells_of(passage) if cell.row_label]
    assert len(passages) > 2 and len(cells) == 200
    assert cells[-2][1].with_labels == "Bolt 99, Price: (99.5) in thousands of euros"
    for passage, cell in cells:
        quote = Quote(passage.chunk_id, passage.text[cell.start : cell.end], cell.start)
        assert Gate([passage]).check(Claim(cell.with_labels, (quote,))).excerpts[0].cell == cell


@pytest.mark.parametrize(
    ("claim", "calculation", "shown"),
    [
        ("Revenue rose by $204 million.", "1,577 - 1,373", "1577 − 1373 = 204"),
        ("Revenue grew 14.9% in 2018.", "(1577-1373)/1373*100", "(1577 − 1373) ÷ 1373 × 100 = 14.858"),
        ("Revenue grew 14.86% in 2018.", "1577/1373 - 1", "1577 ÷ 1373 − 1 = 0.1486"),
        ("Revenue averaged $1.475 billion.", "(1577 + 1373) / 2 = 9", "(1577 + 1373) ÷ 2 = 1,475"),
    ],
)
def test_a_derived_number_passes_with_its_calculation_redone_and_its_operands_cited(
    claim, calculation, shown
):
    passed = verdict(claim, *RESULTS, quote=REVENUE, calculation=calculation)
    assert passed.calculation == shown
    assert [excerpt.text for excerpt in passed.excerpts] == ["1,577", "1,373"]


@pytest.mark.parametrize(
    ("claim", "calculation"),
    [
        ("Revenue rose by $205 million.", "1577 - 1373"),
        ("Revenue rose by $204 billion.", "1577 - 1373"),
        ("Revenue rose by 204%.", "1577 - 1373"),
        ("Revenue rose by $204 million.", "1373 - 1577"),
        ("Revenue fell by $204 million.", "1577 - 1373 + 0"),
        ("Revenue rose by $677 million.", "1577 - 900"),
        ("Revenue rose by $1,477 million.", "1577 - 100"),
        ("Revenue rose by $204 million.", "204"),
        ("Revenue rose by $204 million.", "1577 / (1373 - 1373)"),
        ("Revenue rose by $204 million.", "1577 ** 1373"),
        ("Revenue rose by $204 million.", "int('204')"),
        ("Revenue rose by $204 million.", "(" * 290 + "1577"),
    ],
)
def test_a_wrong_result_or_an_unquoted_operand_is_refused(claim, calculation):
    assert verdict(claim, *RESULTS, quote=REVENUE, calculation=calculation).reason == Reason.CALCULATION


def test_a_derived_number_needs_its_calculation():
    assert verdict("Revenue rose by $204 million.", *RESULTS, quote=REVENUE).reason == Reason.NUMBER


def test_millions_cannot_be_added_to_billions():
    source = "Sales were $2 billion and fees were $300 million."
    refusal = verdict("Sales and fees were $302 million.", source, calculation="2 + 300")
    assert refusal.reason == Reason.CALCULATION


@pytest.mark.parametrize(
    ("text", "passes"), [("It is 12.", True), ("It is 13.", False), ("It is 112.", False)]
)
def test_a_total_is_redone_over_the_quoted_rows_each_once(text, passes):
    [passage] = passages_of([["Part", "Stock"], ["Bolt", "5"], ["Nut", "7"], ["Pin", "1"]])
    quotes = tuple(Quote(passage.chunk_id, row) for row in ("| Bolt | 5 |\n| Nut | 7 |", "| Nut | 7 |"))
    result = Gate([passage]).check(Claim(text, quotes, tally=Tally(Operation.SUM, 1)))
    assert isinstance(result, Passed) == passes
