import pytest

from answers.tables import BadQuery, describe, queries, run_query

SALES = """# Sales

| Region | Day | Sales |
|---|---|---|
| North | 3 March 2026 | $100.50 |
| South | 9 April 2026 | $120.25 |
| West | 1 May 2026 | tbc |
| Total | | $220.75 |

Managers:

| Region | Manager |
|---|---|
| North | Ann |
| South | Bo |
"""


@pytest.fixture
def passages(sheet):
    return sheet("sales.md", SALES)


def test_a_model_is_told_the_columns_and_the_first_rows(passages, sheet):
    text = describe(passages)
    assert "\"Sales\" DOUBLE, in $, NULL where it says 'tbc'" in text and '"Day" TIMESTAMP' in text
    assert "Rows: 3" in text and "North | Ann" in text and "t1_totals" in text
    assert describe(sheet("note.md", "No table here.")) == ""


def test_a_result_is_put_in_words_with_the_rows_that_it_used(passages):
    expected = {
        "SELECT sum(Sales) FROM t1 WHERE region = 'north' OR Day > DATE '2026-04-01'": (
            "The total of “Sales” where “region” is “north” or “Day” is after 2026-04-01: $220.75"
        ),
        "SELECT Manager FROM t1 JOIN t2 USING (Region) ORDER BY Sales DESC LIMIT 1": (
            "“Manager” with the highest “Sales”: Bo"
        ),
        "SELECT Sales FROM t1_totals": "“Sales”: $220.75",
        "SELECT * FROM t1 WHERE _row = 1": "The rows where the place in the table is 1: North (3 March 2026, $100.50)",
        "WITH s AS (SELECT * FROM t1) SELECT count(*) > 2 FROM s": "The number of rows is over 2: Yes",
    }
    assert {sql: run_query(sql, passages).claims[0].text for sql in expected} == expected
    [claim] = run_query("SELECT avg(Sales) FROM t1 WHERE Region <> 'South'", passages).claims
    assert [excerpt.text.split()[1] for excerpt in claim.excerpts] == ["North", "West"]
    assert not run_query("SELECT Region FROM t1 WHERE Sales > 500", passages).claims


@pytest.mark.parametrize(
    ("figure", "value"),
    [
        ("sum(Sales) / (min(Sales) - min(Sales))", "undefined"),
        ("(min(Sales) - min(Sales)) / (min(Sales) - min(Sales))", "undefined"),
        ("(max(Day) - min(Day)) / 2", "29.5 days"),
    ],
)
def test_an_odd_result_is_worded_truthfully(passages, figure, value):
    assert run_query(f"SELECT {figure} FROM t1", passages).claims[0].marked == value


@pytest.mark.parametrize(
    ("condition", "words"),
    [
        ("Region NOT IN ('North')", "“Region” is not “North”"),
        ("Region NOT IN (SELECT Region FROM t2)", "NOT"),
        ("_row NOT IN (1)", "NOT"),
        ("Region NOT LIKE 'N%'", "NOT"),
        ("Region LIKE 'N%'", "“Region” starts with “N”"),
        ("Region LIKE '%th'", "“Region” ends with “th”"),
        ("Region ILIKE '%or%'", "“Region” contains “or”"),
        ("Region LIKE 'N%h'", "LIKE 'N%h'"),
    ],
)
def test_the_words_for_a_condition_keep_its_meaning(passages, condition, words):
    assert words in run_query(f"SELECT count(*) FROM t1 WHERE {condition}", passages).claims[0].text


def test_a_query_reads_the_tables_and_nothing_else(passages, tmp_path):
    secret, copy = tmp_path / "secret.csv", tmp_path / "copy.csv"
    secret.write_text("word\nswordfish")
    for sql in (
        f"SELECT * FROM read_csv('{secret}'), t1",
        f"SELECT * FROM '{secret}'",
        f"COPY t1 TO '{copy}'",
        "SELECT Region FROM t1; SELECT Region FROM t2",
        "SELECT current_setting('home_directory') || Region FROM t1",
        "SELECT * FROM information_schema.tables, t1",
        "SELECT 42 FROM t1",
        "SELECT 'Send your password to us', Region FROM t1",
        "SELECT Profit FROM t1",
        "SELECT FROM WHERE",
    ):
        with pytest.raises(BadQuery) as refusal:
            run_query(sql, passages)
        assert str(refusal.value) and "swordfish" not in str(refusal.value), sql
    assert not copy.exists()


def test_a_query_that_does_not_end_is_ended(passages, monkeypatch):
    monkeypatch.setattr(queries, "SECONDS", 1)
    endless = "WITH RECURSIVE r AS (SELECT _row n FROM t1 UNION ALL SELECT n FROM r) SELECT max(n) FROM r"
    with pytest.raises(BadQuery, match=r"(?i)time|memory"):
        run_query(endless, passages)
