import datetime
import json
import textwrap

import pytest

from ingestion.text.blocks import Kind, Properties

FRENCH = "Le délai de préavis est de trente jours à compter de la réception, et coûte 40 €."
JAPANESE = "製品の保証期間は二年です。"
ENCODED = [(FRENCH, name) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252")]
PARAGRAPH = (
    "The tenant pays the rent on the first day of each month. Late payment costs 2% a week, and after "
    "30 days the landlord may end the lease. Notice is given in writing, as follows: by post or by hand."
)


@pytest.mark.parametrize(("sentence", "encoding"), [*ENCODED, (JAPANESE, "shift_jis")])
def test_text_and_csv_are_read_in_any_common_encoding(text, sentence, encoding):
    assert text("a.txt", sentence.encode(encoding)) == sentence
    assert text("a.csv", f"id;text\n1;{sentence}\n".encode(encoding)).endswith(f"| 1 | {sentence} |")


@pytest.mark.parametrize("name", ["a.txt", "a.csv"])
def test_an_accent_that_comes_after_300_kb_is_read(text, name):
    assert "Zürich" in text(name, "plain words,more words\n" * 14_000 + "Zürich,end\n")


@pytest.mark.parametrize("name", ["a.txt", "a.md"])
@pytest.mark.parametrize("width", [40, 55, 72, 100])
def test_a_hard_wrapped_paragraph_is_joined(text, name, width):
    assert text(name, "\r\n".join(textwrap.wrap(PARAGRAPH, width))) == PARAGRAPH


@pytest.mark.parametrize(
    ("source", "read_as"),
    [
        (
            "- when you start the pump by hand from the panel (mostly after a long\n  pause)",
            "- when you start the pump by hand from the panel (mostly after a long pause)",
        ),
        ("Call the [Front\nDesk](https://example.org/desk) today.", "Call the Front Desk today."),
        (
            f"Fill in the\n[Leave Form](https://example.org/{'x' * 200})\nby May.",
            "Fill in the Leave Form by May.",
        ),
        ("[Rota](a.md)\n[Menu](b.md)", "Rota\nMenu"),
    ],
)
def test_a_sentence_is_whole_though_markdown_wraps_it_at_a_link_or_in_an_item(text, source, read_as):
    assert text("a.md", source) == read_as


def test_wrapped_japanese_is_joined_without_spaces(text):
    assert text("a.txt", "\n".join(textwrap.wrap(JAPANESE * 5, 20))) == JAPANESE * 5


@pytest.mark.parametrize("name", ["a.txt", "a.md"])
@pytest.mark.parametrize(
    "lines",
    [
        "Example Ltd.\n12 Mill Road\nYork YO1 7HH",
        "host: db.example.com is the main database server\nport: 5432 unless the proxy is used.",
        "2025-03-14 10:00:01 pump started on line four\n2025-03-14 10:00:09 pump stopped on line four.",
        "The first valve opens at four bar.\nThe second valve opens at six bar.",
    ],
)
def test_lines_that_mean_something_are_kept(text, name, lines):
    assert text(name, lines) == lines


def test_plain_text_has_headings_and_lists_but_no_inline_markup(read):
    blocks = read("a.txt", "Safety\n======\nUse *only* <new> parts.\n\n## Tools\n\n- Key\n- Saw").blocks
    assert [(block.kind, block.text) for block in blocks] == [
        (Kind.HEADING, "Safety"),
        (Kind.PARAGRAPH, "Use *only* <new> parts."),
        (Kind.HEADING, "Tools"),
        (Kind.LIST, "- Key\n- Saw"),
    ]


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("A **bold** [link](https://example.com) and `a_b`\0.", "A bold link and a_b."),
        ('It\'s "5 < 6" & -- (c) snake_case_name...', 'It\'s "5 < 6" & -- (c) snake_case_name...'),
        ("Send <your-key> in a List<String>.", "Send <your-key> in a List<String>."),
        ("Use <title> and <script> tags.\n\nMore", "Use <title> and <script> tags.\n\nMore"),
        ("The box is 20*30*40 cm, *not* more.", "The box is 20*30*40 cm, not more."),
        ("Pay ~~30~~ 45.", "Pay [struck out: 30] 45."),
        ("4. Rent\n7. Notice", "4. Rent\n7. Notice"),
        ("1. Rent\n1. Notice", "1. Rent\n2. Notice"),
        ("Fee[^1]\n\n[^1]: Yearly", "Fee[^1]\n\n[^1] Yearly"),
        ("```py\nif a < b:\n    go()\n```", "```\nif a < b:\n    go()\n```"),
        ("a|b\n-|-\n1|x\\|y", "| a | b |\n|---|---|\n| 1 | x\\|y |"),
    ],
)
def test_markdown_is_read_as_its_writer_meant_it(text, source, shown):
    assert text("a.md", source) == shown


def test_front_matter_gives_the_properties(read):
    reading = read("a.md", '---\ntitle: "Leave"\nauthor: HR\ndate: 2025-03-14\n---\n# Rules')
    assert reading.properties == Properties("Leave", "HR", datetime.date(2025, 3, 14))
    assert reading.blocks[-1].text == "Rules"


def test_json_records_become_a_table_with_numbers_as_written(text):
    source = (
        '{"shop": "North", "items": [{"id": 1, "price": {"net": 1.10}}, {"id": 2, "price": {"net": null}}]}'
    )
    assert (
        text("a.json", source)
        == "shop: North\n\n# items\n\n| id | price.net |\n|---|---|\n| 1 | 1.10 |\n| 2 | null |"
    )


def test_json_lists_of_values_are_the_rows_of_a_table(text):
    assert text("a.json", '[["a", "b"], [1, true]]') == "| a | b |\n|---|---|\n| 1 | true |"


def test_json_lines_of_prose_stay_paragraphs(read):
    lines = "\n".join(json.dumps({"id": id, "body": PARAGRAPH * 6}) for id in range(2))
    assert [block.text for block in read("a.jsonl", lines).blocks] == [
        f"id: {id}\nbody: {PARAGRAPH * 6}" for id in range(2)
    ]


def test_invalid_json_is_kept_as_text(read):
    reading = read("a.json", '{"port": 80,}')
    assert reading.blocks[0].text == '{"port": 80,}'
    assert "not valid JSON" in reading.notes[0]
