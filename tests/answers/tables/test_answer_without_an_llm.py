import pytest

from answers.tables import answer_locally

ORDERS = (
    "Order no,Date,Product,Carrier,Revenue,Price,Paid",
    "1001,2026-01-05,Valve,Rapid,200,20,yes",
    "1002,2026-01-19,Hose,Eastern,50,5,no",
    "1003,2026-02-02,Valve,Eastern,400,21,yes",
    "1004,2026-02-20,Valve,Rapid,300,22,yes",
    "1005,2026-04-03,Valve seal,Rapid,25,1,no",
)
ROOMS = (
    "Room,Seats,Equipment",
    "Alder,4,Screen",
    "Birch,6,Whiteboard",
    "Cedar,8,Screen and camera",
    'Damson,14,"Phone, screen"',
)
ACCOUNTS = """# Results

Income (in millions):

| | 2025 | 2024 |
|---|---|---|
| Sales of goods | 1,200 | 1,000 |
| Sales of services | 377 | 373 |
| Total sales | 1,577 | 1,373 |
| Other costs | (30) | (20) |
| Gross margin | 41% | 39% |
"""


def said(question, passages):
    """The values that the answer gives, "" for NOT FOUND, or None if it is left to the prose."""
    answer = answer_locally(question, passages)
    return answer and " / ".join(claim.marked for claim in answer.claims)


def check(passages, expected):
    assert {question: said(question, passages) for question in expected} == expected


def test_records_are_filtered_counted_added_grouped_and_ranked(sheet):
    expected = {
        "How many orders are there?": "5",
        "How many carriers do we use?": "2",
        "How many orders were paid?": "3",
        "How many orders were not paid?": "2",
        "Total revenue of the hose or the valve seal": "75",
        "How many orders had a revenue over 200?": "2",
        "How many orders have a price between 5 and 21?": "3",
        "How many orders have a price >= 20?": "3",
        "How many orders have a price ≤ 5?": "2",
        "How many orders have a price of 21+?": "2",
        "How many orders have a price of 5-21?": "3",
        "How many orders have a price over 5 but under 22?": "2",
        "Total revenue of all but the hose": "925",
        "How many orders have neither hose nor valve?": "1",
        "How many orders did Rapid have in January?": "1",
        "What is the total revenue?": "975",
        "What is the total revenue, not from Rapid?": "450",
        "What is the average price of the valve?": "21",
        "What is the revenue of the valve?": "900 / 200; 400; 300",
        "What is the price of the valve?": "20; 21; 22",
        "total revenue by carrier": "Rapid (525); Eastern (450)",
        "orders per carrier": "Rapid (3); Eastern (2)",
        "What was the total revenue in February 2026?": "700",
        "Total revenue from 19 January 2026 to Feb 2, 2026": "450",
        "Total revenue in Q1 2026": "950",
        "Total revenue after February 2026": "25",
        "Which carrier has the highest revenue?": "Rapid (525)",
        "Which order has the highest revenue?": "1003 (400)",
        "Which carrier has the most orders?": "Rapid (3)",
        "What is the lowest price?": "1 (Valve seal)",
        "What does the hose cost?": "5",
        "Which carrier took order 1002?": "Eastern",
        "Which carrier had the first order?": "Rapid",
        "How many orders were placed in January?": "2",
        "When was order 1004?": "2026-02-20",
    }
    check(sheet("orders.csv", *ORDERS), expected)


def test_a_value_is_found_among_the_items_of_a_cell(sheet):
    expected = {
        "How many rooms have a screen?": "3",
        "Which rooms have a screen?": "Alder; Cedar; Damson",
        "Which rooms have at least eight seats?": "Cedar; Damson",
        "Which rooms have at most 6 seats?": "Alder; Birch",
        "Which rooms have no more than 6 seats?": "Alder; Birch",
        "Which rooms have no fewer than 8 seats?": "Cedar; Damson",
        "Which rooms have 8 seats or more?": "Cedar; Damson",
        "Which rooms have 6 or fewer seats?": "Alder; Birch",
        "How many seats does Birch have?": "6",
        "How many seats are there?": "32",
        "List all rooms.": "Alder; Birch; Cedar; Damson",
    }
    check(sheet("rooms.csv", *ROOMS), expected)


def test_a_question_with_a_part_that_the_table_lacks_is_declined(sheet):
    questions = [
        "How many orders were cancelled?",
        "How many orders went to Peru?",
        "How many employees does Rapid have?",
        "What is the total tax?",
        "What is the total profit?",
        "What is the revenue share of Rapid?",
        "Which carrier has the best price?",
        "What is the total revenue in euros?",
        "Which order came after the hose?",
        "Is the hose dearer than the valve?",
        "What share of the revenue is from Rapid?",
        "Total revenue from Rapid or of the hose",
        "How many orders have a price != 20?",
        "How many orders have a price between 21 and 5?",
        "Total revenue by February 2026",
        "Total revenue but Rapid",
        "Total revenue without the hose and the valve",
        "Total revenue of Rapid - Eastern",
        "% of orders paid",
        "Which product has the second highest price?",
    ]
    check(sheet("orders.csv", *ORDERS), dict.fromkeys(questions, ""))


def test_a_column_that_numbers_the_rows_is_counted_and_not_added(sheet):
    passages = sheet("log.csv", "Week,Site,Visits", "1,Alta,40", "2,Bodo,9", "3,Cork,7", "4,Derby,52")
    check(
        passages,
        {"How many weeks had under 10 visits?": "2", "Which site had a total of 52 visits?": "Derby"},
    )


def test_a_sign_in_a_name_is_no_operator(sheet):
    passages = sheet("courses.csv", "Course,Passed %", "C++,40", "Art - basics,75", "Law,60")
    check(passages, {"What is the passed % of C++?": "40", "What is the passed % of Art - basics?": "75"})


def test_a_cell_that_denies_a_value_does_not_have_it(sheet):
    passages = sheet("rooms.csv", "Room,Equipment", "Alder,Large screen", "Birch,No screen")
    assert said("How many rooms have a screen?", passages) == ""


def test_two_people_with_one_name_are_two(sheet):
    passages = sheet(
        "staff.csv", "Employee,Team", "Ann Lee,Sales", "Ann Lee,Legal", "Bo Ek,Sales", "Cy Ito,IT"
    )
    assert said("How many employees are there?", passages) == "4 / 3"


def test_amounts_in_different_currencies_are_not_added_together(sheet):
    in_cells = sheet("a.csv", "Item,Cost", "Desk,€10", "Lamp,$7", "Rug,5 EUR")
    in_a_column = sheet("b.csv", "Item,Cost,Currency", "Desk,10,EUR", "Lamp,7,USD", "Rug,5,EUR")
    assert said("What is the total cost?", in_cells) == "€ (15); $ (7)"
    assert said("What is the total cost?", in_a_column) == "EUR (15); USD (7)"


def test_the_answer_says_what_was_computed_and_what_was_left_out(sheet):
    rows = "Acme,Chile,100", "Total Logistics,Chile,5000", "Bolt,Chile,tbc", "Crest,Peru,20", "Everyone,,5120"
    answer = answer_locally("Total spend in Chile", sheet("spend.csv", "Supplier,Country,Spend", *rows))
    [claim] = answer.claims
    assert claim.text == "The total of “Spend” where “Country” is “Chile”: 5,100"
    assert claim.calculation == (
        "from 3 of the 4 rows of spend.csv; left out: 1 row of totals (“Everyone”); "
        "left out: 1 row where “Spend” is no number (“tbc”)"
    )
    assert [row.cells[0] for row in claim.table.rows] == ["Acme", "Total Logistics", "Bolt"]


def test_a_long_cell_does_not_end_the_table(sheet):
    rows = [f"Firm {number},100,{'late again ' * 400 if number == 5 else 'ok'}" for number in range(20)]
    passages = sheet("spend.csv", "Supplier,Spend,Notes", *rows)
    check(passages, {"What is the total spend?": "2,000", "What is the spend of Firm 5?": "100"})


def test_a_cell_of_a_statement_is_found_by_its_row_and_column(sheet):
    passages = sheet("report.md", ACCOUNTS)
    [claim] = answer_locally("What were total sales in 2024?", passages).claims
    assert (claim.text, claim.excerpts[0].text) == ("Total sales, 2024: 1,373 (in millions)", "1,373")
    assert said("What was the gross margin in 2025?", passages) == "41%"
    assert said("What were other costs and gross margin in 2025?", passages) == "(30) / 41%"
    assert said("What is the sum of other costs and total sales in 2025?", passages) == ""
    assert said("What was the percentage change in total sales from 2024 to 2025?", passages) == "14.86%"
    for question in (
        "What were total sales in 2023?",
        "What were costs in 2025?",
        "Why did total sales rise?",
    ):
        assert not said(question, passages), question


def test_rows_of_one_name_in_several_tables_are_all_given(sheet):
    table = "| | 2025 |\n|---|---|\n| Revenue | {} |\n| Wages | 7 |"
    passages = sheet("report.md", f"Europe:\n\n{table.format(90)}\n\nAsia:\n\n{table.format(40)}")
    answer = answer_locally("What was the revenue in 2025?", passages)
    assert [claim.text for claim in answer.claims] == [
        "Revenue, 2025: 90 (“Europe” in report.md)",
        "Revenue, 2025: 40 (“Asia” in report.md)",
    ]
    assert answer.notices
    assert said("What was the revenue in Asia in 2025?", passages) == "40"


@pytest.mark.parametrize("question", ["How many people live in the town?", "Who founded the town?"])
def test_a_question_for_the_prose_is_left_to_it(sheet, question):
    table = "| People | Role |\n|---|---|\n| Ann | Mayor |\n| Bo | Clerk |"
    assert said(question, sheet("town.md", f"About 30,000 people live in the town.\n\n{table}")) is None


def test_labels_beside_values_are_no_records(sheet):
    passages = sheet(
        "invoice.md", "| Invoice | 4471 |\n|---|---|\n| Payment terms | 21 days |\n| Due | 3 May |"
    )
    assert said("What are the payment terms?", passages) == "21 days"
