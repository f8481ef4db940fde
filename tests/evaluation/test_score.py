from dataclasses import replace
from uuid import uuid4

import pytest

from evaluation.golden.cases import Case, Place
from evaluation.scores.answering import AS_ASKED, Reply
from evaluation.scores.figures import figures_of
from evaluation.scores.scoring import holds, is_right
from evaluation.scores.searching import Searched
from evaluation.scores.trials import Trial
from retrieval.passages import Passage

PASSAGE = Passage(
    uuid4(), 1, 0, uuid4(), uuid4(), 1, "a.pdf", "", None, "en", "", (3,), "The ﬁrst-aid kit.", ()
)


def place(**where):
    return Place(document_id=PASSAGE.document_id, document="a.pdf", **where)


def test_a_passage_holds_evidence_by_its_page_or_its_letters():
    assert holds(PASSAGE, place(page=3)) and holds(PASSAGE, place(text="First aid"))
    assert not holds(PASSAGE, place(page=4, text="first aid")) and not holds(
        PASSAGE, place(text="second aid")
    )
    assert not holds(replace(PASSAGE, document_id=uuid4()), place(page=3))


def test_no_passage_hits_by_sheer_size():
    assert not holds(replace(PASSAGE, pages=(2, 3, 4)), place(page=3))
    assert not holds(replace(PASSAGE, text=PASSAGE.text * 200), place(text="first aid"))


@pytest.mark.parametrize(
    ("answer", "expected", "right"),
    [
        ("Sales were $1,577.00 million. [1]", ["1577"], True),
        ("Sales were 15,770. [1]", ["1577"], False),
        ("It is due in June. [3]", ["3"], False),
        ("It lasts 27 Months.", ["2 years", "27 months"], True),
        ("The party met.", ["art"], False),
        ("Lakes that are great.", ["Great Lakes"], False),
        ("Red and blue.", [["blue", "red"]], True),
        ("Red.", [["blue", "red"]], False),
        ("保証期間は二年です。", ["二年"], True),
        ("Red. " * 100, ["red"], False),
    ],
)
def test_a_right_answer_is_short_and_has_the_words_and_numbers(answer, expected, right):
    assert is_right(answer, expected) is right


def test_search_figures_follow_from_ranks_and_times():
    searches = [(1, 2, 0.1), (4, 1, 0.2), (8, 0, 0.3), (None, 0, 2.0)]
    trials = [
        Trial(case=Case(question="?"), search=Searched(rank=rank, hits_in_top=hits, seconds=seconds))
        for rank, hits, seconds in searches
    ]
    expected = {"questions": 4, "hit@1": 0.25, "hit@5": 0.5, "hit@10": 0.75, "precision@5": 0.15}
    expected |= {"mrr@10": 0.344, "p50_s": 0.25, "p95_s": 0.3}
    assert expected.items() <= figures_of(trials).items()


def test_what_was_not_measured_has_no_figure():
    trial = Trial(case=Case(question="?"), replies={AS_ASKED: Reply(outcome="declined", text="NOT FOUND")})
    figures = figures_of([trial])
    assert figures.keys() == {AS_ASKED}
    assert not {"removed_by_gate", "unsupported_model_judged", "p50_s"} & figures[AS_ASKED].keys()
