import datetime
import re
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from foundation.privacy.findings import Finding
from foundation.privacy.known import KnownData
from ingestion.redaction.text import MARK, redact, redact_text
from ingestion.text.blocks import Kind, SheetValue, Word, table_block, text_block
from ingestion.text.pipe_tables import parse_rows


def placed(text, page=1):
    return [Word(word, page, (n / 128, 0, (n + 1) / 128, 0.5)) for n, word in enumerate(text.split())]


def words_of(block):
    return [block.text[word["start"] : word["end"]] for word in block.words]


def finding_only(pattern):
    def find(text, to_tag=None):
        return [Finding(*match.span(), "name") for match in re.finditer(pattern, text)]

    return mock.patch("foundation.privacy.known.find_personal_data", find)


def test_personal_data_leaves_the_text_and_its_words_are_blacked_out():
    words = placed("Ask Margaret Holloway, on +44 20 7946 0958 about 1,577 units.", page=3)
    (block,), blackouts = redact([text_block(Kind.PARAGRAPH, words)], KnownData())
    assert block.text == f"Ask {MARK}, on {MARK} about 1,577 units."
    assert words_of(block) == ["Ask", MARK, ",", "on", MARK, "about", "1,577", "units."]
    assert blackouts == {3: [words[index].box for index in (1, 2, 4, 5, 6, 7)]}


def test_a_name_found_once_goes_everywhere_even_before_it_was_found():
    texts = ["The OKONKWO Building", "See okonkwo_cv.pdf", "It was signed by Chidi Okonkwo.", "Nobody here."]
    blocks, blackouts = redact([text_block(Kind.PARAGRAPH, text) for text in texts], KnownData())
    expected = [f"The {MARK} Building", f"See {MARK}_cv.pdf", f"It was signed by {MARK}.", "Nobody here."]
    assert ([block.text for block in blocks], blackouts) == (expected, {})


def test_a_table_keeps_its_cells_when_a_finding_spans_them():
    table = table_block([["First", "Last", "Pay"], [placed("Ann"), placed("Lind", 2), placed("61,000")]])
    with finding_only(r"Ann \| Lind"):
        (block,), blackouts = redact([table], KnownData())
    assert [cell.text for cell in parse_rows(block.text)[1].cells] == [MARK, MARK, "61,000"]
    assert (block.header_rows, list(blackouts)) == (1, [1, 2])


@given(
    st.lists(st.sampled_from(["Doe", "(Doe)", "Doe,Doe", "Doe-Doe", "Featherstone", "at", "4"]), min_size=1)
)
def test_word_offsets_stay_valid(tokens):
    words, personal = placed(" ".join(tokens)), "Doe|Featherstone"
    with finding_only(personal):
        (block,), blackouts = redact([text_block(Kind.PARAGRAPH, words)], KnownData())
    assert not re.search(personal, block.text)
    assert "".join(words_of(block)) == block.text.replace(" ", "")
    assert blackouts.get(1, []) == [word.box for word in words if re.search(personal, word.text)]
    kept = {
        tuple(word["box"].tolist()): text for word, text in zip(block.words, words_of(block), strict=True)
    }
    assert all(kept[word.box] == word.text for word in words if not re.search(personal, word.text))


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("Review of Priya Raghunathan, 2024", f"Review of {MARK}, 2024"),
        ("Pump manual", "Pump manual"),
        ("", ""),
    ],
)
def test_a_title_is_redacted(title, expected):
    assert redact_text(title, KnownData()) == expected


def test_a_redacted_cell_loses_its_raw_value_and_the_others_keep_theirs():
    born, pay = SheetValue("4 May 1981"), SheetValue("61")
    born.raw, pay.raw = datetime.date(1981, 5, 4), 61.4
    (block,), _ = redact([table_block([["Date of birth", "Pay"], [born, pay]])], KnownData())
    assert block.raw == {(1, 1): 61.4}
