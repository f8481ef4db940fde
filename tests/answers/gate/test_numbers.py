import pytest

from answers.gate.verdicts import Passed, Reason, Refused
from tests.answers.passages import verdict


@pytest.mark.parametrize(
    ("source", "claim"),
    [
        ("Sales were $1,577 million.", "Sales came to $1.577 billion."),
        ("Sales were $1,577 million.", "Sales came to USD 1577 million."),
        ("Sales were $1,577 million.", "Sales came to about $1.6 billion."),
        ("Sales were $5.2m in all.", "Sales were 5,200,000 dollars."),
        ("The margin was (0.2)% then.", "The margin was -0.2 percent."),
        ("The balance was $(370) then.", "The balance was −$370."),
        ("The margin was 15% then.", "The margin was 15.0 per cent."),
        ("The warranty lasts two years.", "The warranty runs for 2 years."),
        ("Notice is thirty (30) days.", "Notice is 30 days."),
        ("Notice is 25 working days.", "Notice is twenty-five working days."),
        ("There is a 30-day notice period.", "The notice period is 30 days."),
        ("The load is 5 to 10 kg.", "The load is between 5 kg and 10 kilograms."),
        ("The limit is 250kg here.", "The limit is 250 kg."),
        ("The lease ends on 2025-03-14.", "The lease ends on March 14, 2025."),
        ("The lease ends on 14 March 2025.", "The lease ends in March 2025."),
        ("The lease ends on 14/03/2025.", "The lease ends in 2025."),
        ("Sales in fiscal 2018 were 40 units.", "FY2018 sales were 40 units."),
        ("The fee is 1 577 euros a year.", "The fee is €1,577 a year."),
        ("The firm has 120 employees.", "The firm has 120 staff."),
        ("Sales rose from $4 million to $5 million.", "Sales rose to $5 million from $4 million."),
        ("Sales were $5 million in 2023, up from $4 million in 2022.", "In 2022, sales were $4 million."),
        ("Sales in 2018 and 2017 were $9 and $7, respectively.", "Sales in 2017 were $7."),
        ("The warranty on the oven is 2 years, and 5 years on the motor.", "The motor warranty is 5 years."),
    ],
)
def test_a_number_matches_across_spellings(source, claim):
    assert isinstance(verdict(claim, source), Passed)


@pytest.mark.parametrize(
    ("source", "claim"),
    [
        ("Sales were $1,577 million.", "Sales were $1,577 billion."),
        ("Sales were $1,577 million.", "Sales were $1.577 million."),
        ("Sales were $1,577 million.", "Sales were $1,577."),
        ("Sales were $1,577 million.", "Sales were €1,577 million."),
        ("Sales were $1,577 million.", "Sales were $1.6 billion."),
        ("Sales were $1,577 million.", "Sales were about $2 billion."),
        ("The balance was -370 then.", "The balance was 370."),
        ("The balance was 370 then.", "The balance was (370)."),
        ("The margin was 15% then.", "The margin was 15."),
        ("The firm has 120 employees.", "The firm has $120."),
        ("The warranty lasts two years.", "The warranty lasts three years."),
        ("The warranty lasts two years.", "The warranty lasts one year."),
        ("Notice is 30 working days.", "Notice is 30 weeks."),
        ("The torque is 40 Nm here.", "The torque is 40 kN."),
        ("The lease ends on 2025-03-14.", "The lease ends on March 15, 2025."),
        ("The lease ends on 14 March 2025.", "The lease ends on 14 May 2025."),
        ("The lease ends in March 2025.", "The lease ends on 3 March 2025."),
        ("Model X200 is the fastest.", "The model is the fastest at 200."),
    ],
)
def test_another_digit_sign_unit_or_date_is_refused(source, claim):
    assert verdict(claim, source).reason == Reason.NUMBER


@pytest.mark.parametrize(
    ("source", "claim"),
    [
        ("Oven A costs $500 and oven B costs $700.", "Oven A costs $700."),
        ("Oven A costs $500. Oven B costs $700.", "Oven A costs $700 and oven B costs $500."),
        ("Sales were $5 million in 2023, up from $4 million in 2022.", "Sales were $5 million in 2022."),
        ("Sales in 2018 and 2017 were $9 and $7, respectively.", "Sales in 2017 were $9."),
        ("Sales rose from $4 million to $5 million.", "Sales rose from $5 million to $4 million."),
        ("The warranty on the oven is 2 years, and 5 years on the motor.", "The motor warranty is 2 years."),
    ],
)
def test_a_number_that_the_quote_gives_for_something_else_is_refused(source, claim):
    assert verdict(claim, source).reason == Reason.MISPLACED_NUMBER


def test_a_number_cannot_be_borrowed_from_a_quote_about_something_else():
    quotes = ["The oven is made of steel.", "Rent is $900 a month."]
    assert isinstance(verdict("The steel oven is $900.", " ".join(quotes), quote=quotes), Refused)


def test_a_number_outside_the_quote_does_not_count():
    source = "The deposit is due on signing and amounts to $900."
    assert (
        verdict("The deposit is $900.", source, quote="The deposit is due on signing").reason == Reason.NUMBER
    )


def test_a_quote_cannot_cut_off_a_minus_sign():
    refusal = verdict("It was 370 at the close.", "It was -370 at the close.", quote="370 at the close")
    assert refusal.reason == Reason.NUMBER


def test_a_year_may_come_from_the_title():
    claim, source = "Sales in 2018 were $9.", "Sales were $9."
    assert isinstance(verdict(claim, source, title="Report 2018"), Passed)
    assert verdict(claim, source, title="Report 2019").reason == Reason.NUMBER


def test_decimal_commas_follow_the_language():
    source = "Die Miete beträgt 1.577,50 Euro und die Kaution 2.000 Euro."
    assert isinstance(verdict("Die Miete beträgt 1577,5 €.", source, language="de"), Passed)
    assert isinstance(verdict("Die Kaution beträgt 2000 €.", source, language="de"), Passed)
    assert verdict("Die Kaution beträgt 2 €.", source, language="de").reason == Reason.NUMBER


def test_numbers_are_checked_in_a_script_without_spaces():
    source = "这台烤箱的保修期为24个月，从购买之日起计算。"
    assert isinstance(verdict("烤箱的保修期为24个月。", source, language="zh"), Passed)
    assert verdict("烤箱的保修期为36个月。", source, language="zh").reason == Reason.NUMBER
    assert verdict("烤箱的保修期为24年。", source, language="zh").reason == Reason.NUMBER
