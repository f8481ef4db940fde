"""Has three models read the likeliest places, for whether they answer. They read English only."""

from collections.abc import Sequence
from functools import partial

from django.conf import settings

from answers.drafters.local.reader import Pointed, answers_in, as_question
from foundation.inference.memo import Memo
from foundation.inference.runtime import local_model
from foundation.inference.spec import Role, respondent_prompt
from ingestion.text.blocks import Kind
from retrieval.ranking.rerank import logits_of
from retrieval.text.lines import Line, as_prose, lines_of
from retrieval.text.places import Place

LONGEST_QUESTION, LONGEST_PLACE = 400, 1200  # Characters. Together they fit the respondent's window.

memo: Memo[float] = Memo(5000)


def holds_answer(question: str, places: Sequence[Place]) -> list[float]:
    """Logits from a model that learned to tell a sentence that answers from one on the same subject."""
    return logits_of(settings.PLACE_RERANKER, as_question(question), [place.prose for place in places])


def would_answer(question: str, places: Sequence[Place]) -> list[float]:
    """Logits that a language model, given just the place, would answer and not refuse."""
    texts = [place.prose[:LONGEST_PLACE] for place in places]
    return memo.get(question, texts, partial(_respond, as_question(question)[-LONGEST_QUESTION:]))


def pointed_at(question: str, places: Sequence[Place], in_whole_passages: bool) -> list[tuple[Line, Pointed]]:
    """Each place's line with the words that answer best. The reader is surer with more around it, and slower."""
    read = [
        [line for line in lines_of(place.passage) if line.kind not in (Kind.HEADING, Kind.TABLE)]
        if in_whole_passages and not place.is_row
        else place.introduced
        for place in places
    ]
    texts = [
        [place.heading, *(as_prose([line.meaning]) for line in lines)]
        for place, lines in zip(places, read, strict=True)
    ]
    return [
        max(
            (pair for pair in zip(lines, found[1:], strict=True) if pair[0] in place.lines),
            key=lambda pair: pair[1],
        )
        for place, lines, found in zip(places, read, answers_in(question, texts), strict=True)
    ]


def _respond(question: str, texts: list[str]) -> list[float]:
    model = local_model(Role.RESPONDENT, settings.RESPONDENT)
    inputs = [model.windows(respondent_prompt(question, text))[0] for text in texts]
    return [float(logit) for [logit] in model.run(inputs)]
