import re
from unittest import mock

from hypothesis import given
from hypothesis import strategies as st

from foundation.privacy.findings import Finding
from foundation.privacy.masking import Masker

PIECES = [
    "Doe",
    "DOE",
    "doe",
    "Zoë",
    "[",
    "]",
    "NAME_1",
    "NAME_",
    "[NAME_2b]",
    "TEXT_1",
    "1",
    "b",
    "_",
    " ",
    "\n",
]


def find_by_list(text, to_tag=None):
    return [Finding(*match.span(), "name") for match in re.finditer("Doe|Zoë", text)]


by_list = mock.patch("foundation.privacy.known.find_personal_data", find_by_list)


@by_list
@given(st.lists(st.lists(st.sampled_from(PIECES)).map("".join), min_size=1, max_size=3))
def test_any_text_comes_back_exactly_even_with_placeholders_of_its_own(texts):
    masker = Masker()
    masked = masker.mask(texts)
    assert find_by_list("\n".join(masked)) == []
    assert [masker.restore(text) for text in masked] == texts


@by_list
def test_a_placeholder_without_brackets_is_restored_and_an_invented_one_is_not():
    masker = Masker()
    assert masker.mask(["doe, Doe"]) == ["[NAME_1b], [NAME_1]"]
    assert masker.restore("NAME_1 met [NAME_12].") == "Doe met [NAME_12]."


def test_two_people_with_one_surname_stay_apart():
    masked = Masker().mask(["Anna Lindqvist hired Peter Lindqvist."])
    assert masked == ["[NAME_1] [NAME_2] hired [NAME_3] [NAME_2]."]


def test_a_surname_that_is_also_a_word_stays_a_word():
    texts = ["The list price was set by Helen Price.", "what is the price of the oven?"]
    assert Masker().mask(texts) == [
        "The list price was set by [NAME_1] [NAME_2].",
        texts[1],
    ]


def test_a_number_found_by_its_label_is_masked_without_it_too():
    masked = Masker().mask(["Account number: 3192 6819", "Whose is 31926819?"])
    assert masked == ["Account number: [BANK_1]", "Whose is [BANK_1b]?"]


def test_one_slip_of_the_tagger_does_not_mask_an_ordinary_word_everywhere():
    def find(text, to_tag=None):
        return [Finding(*match.span(1), "name", True) for match in re.finditer(r"(?:Ask|Sir) (\w+)", text)]

    texts = ["Ask Ledger. Open Ledger, close Ledger, and update Ledger.", "Sir Baker. Thank Baker."]
    with mock.patch("foundation.privacy.known.find_personal_data", find):
        assert Masker().mask(texts) == [texts[0], "Sir [NAME_1]. Thank [NAME_1]."]
