from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from answers.claims import Grid
from answers.drafters.llm.prose import Command, ProseReader

REPLY = """The fee is **$2.50** [1]. It rose by 25% {2.5 / 2 - 1}. [2][1] Mr. Vale set it.

To pay:
1. Open the app [2].
2. Tap `Pay` [2]. Wait.
* A receipt follows [9]

| | Fee |
|---|---|
| Adult | $2.50 [1] |
MISSING: the fine"""


def read(pieces):
    return list(ProseReader({1: "one", 2: "two"}).read(pieces))


def test_sentences_lists_and_tables_are_told_apart():
    *claims, grid, command = read([REPLY])
    assert [(claim.text, claim.passages, claim.layout, claim.lead_in) for claim in claims] == [
        ("The fee is $2.50.", ("one",), "paragraph", ""),
        ("It rose by 25% {2.5 / 2 - 1}.", ("two", "one"), "run_on", ""),
        ("Mr. Vale set it.", (), "run_on", ""),
        ("1. Open the app.", ("two",), "item", "To pay:"),
        ("2. Tap Pay.", ("two",), "item", "To pay:"),
        ("Wait.", (), "run_on", ""),
        ("- A receipt follows", (), "item", "To pay:"),
    ]
    assert grid == Grid([["", "Fee"], ["Adult", "$2.50"]], [(), ("one",)])
    assert (claims[0].marked, command) == ("$2.50", Command("MISSING", "the fine"))


@given(st.sets(st.integers(0, len(REPLY))))
def test_it_reads_the_same_however_the_reply_is_cut_into_pieces(cuts):
    edges = sorted({0, *cuts, len(REPLY)})
    assert read(REPLY[start:end] for start, end in pairwise(edges)) == read([REPLY])
