"""From a question to its stored answer. Each kind of question either answers it or leaves it to the next."""

from answers.inquiry import Inquiry
from answers.kinds.amendments import add_amendments
from answers.kinds.comparisons import compare
from answers.kinds.disagreements import add_disagreement
from answers.kinds.follow_ups import spell_out
from answers.kinds.lists import give_list
from answers.kinds.procedures import give_procedure
from answers.kinds.summaries import summarise
from answers.llm.drafter import draft_from_search
from answers.tables import answer_locally
from foundation.llm.errors import UntrustedServer
from retrieval.search import Results


def write_answer(inquiry: Inquiry) -> None:
    chat = inquiry.chat
    try:
        if inquiry.follows_up:
            spell_out(inquiry)
        _respond(inquiry)
    except UntrustedServer as unsent:
        inquiry.chat = None
        inquiry.writer.notice(f"This was answered without the LLM. {unsent.message}")
        _respond(inquiry)
    finally:
        if chat:
            inquiry.writer.add_usage(chat.usage)
    inquiry.writer.finish()


def _respond(inquiry: Inquiry) -> None:
    if not summarise(inquiry):
        _answer(inquiry)
        add_amendments(inquiry)


def _answer(inquiry: Inquiry) -> None:
    if not compare(inquiry):
        results = inquiry.search(inquiry.question)
        if not any(give(inquiry, results) for give in (_from_tables, give_procedure, give_list)):
            _state_facts(inquiry, results)


def _from_tables(inquiry: Inquiry, results: Results) -> bool:
    writer = inquiry.writer
    with writer.timed("table"):
        answer = answer_locally(results.query, results.passages)
    if answer is None or (inquiry.chat and not answer.claims):
        return False
    for notice in answer.notices:
        writer.notice(notice)
    writer.nearest = answer.nearest or writer.nearest
    writer.supply(excerpt.passage for claim in answer.claims for excerpt in claim.excerpts)
    writer.show(answer.claims)
    return True


def _state_facts(inquiry: Inquiry, results: Results) -> None:
    if inquiry.chat:
        draft_from_search(inquiry, results.passages)
    else:
        inquiry.writer.show(inquiry.extract(inquiry.question, results))
    add_disagreement(inquiry, results)
