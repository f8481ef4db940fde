"""Has the model write an answer, after it has looked up what the first passages lack."""

import re
from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace
from itertools import chain, zip_longest

from answers import tables
from answers.drafters.drafts import AnswerRefused, Closest, Draft, Drafted, Notice, Step
from answers.drafters.llm import context, prompts, summaries
from answers.drafters.llm.prose import Command
from answers.drafters.llm.replying import Written, reply
from answers.models import AnswerKind
from answers.understanding.inquiry import Inquiry, question_of
from foundation.llm.client import Chat, can_send
from retrieval.ideas import Idea
from retrieval.lookup import excerpts_behind, keys_on_pages, passages_at
from retrieval.passages import Passage
from retrieval.search import search

MOST_ROUNDS = 3  # Of looking up.
MOST_LOOK_UPS = 3  # In one round.
FOUND_PASSAGES = 5
READ_AROUND = 3  # Chunks on either side.


def draft(inquiry: Inquiry, passages: Sequence[Passage], chat: Chat) -> Draft:
    """`passages` are the best that may be sent. The weakest are the first to be left out."""
    best = list(passages[: context.MOST_PASSAGES])
    at_hand = [*best, *context.around(best[: context.WITH_NEIGHBOURS])]
    turns, done, fault = list(_turns(inquiry, chat)), list[str](), ""
    for rounds_left in range(MOST_ROUNDS, -1, -1):
        at_hand = [p for p in {p.key: p for p in at_hand}.values() if context.may_be_sent(p, inquiry.scope)]
        task = prompts.task(inquiry.question, turns, done) + fault
        try:
            written = yield from reply(chat, task, at_hand, rounds_left > 0, has_looked_up=bool(done))
        except AnswerRefused as refusal:
            if fault or not rounds_left:
                return
            yield Step("Answered again, since the first answer failed the check")
            fault = prompts.second_try(refusal.text * can_send(refusal.text), refusal.reason)
            continue
        look_ups = [command for command in written.commands if command.verb != "MISSING"]
        if written.has_claims or not (look_ups and rounds_left):
            break
        found = []
        for command in look_ups[:MOST_LOOK_UPS]:
            outcome = yield from _look_up(inquiry, command, written, chat)
            if outcome is None:
                return
            found.append(outcome if isinstance(outcome, list) else [])
            done.append(
                f"{command.verb}: {command.rest}" + (f" ({outcome})" if isinstance(outcome, str) else "")
            )
        at_hand = [*filter(None, chain(*zip_longest(*found))), *at_hand]
    if written.has_claims:
        yield from _what_it_lacks(inquiry, written, best if not done else [])


def _look_up(
    inquiry: Inquiry, command: Command, written: Written, chat: Chat
) -> Generator[Drafted, None, list[Passage] | str | None]:
    """More passages, or why there are none. None if the answer has been given."""
    numbers = [int(number) for number in re.findall(r"\d{1,6}", command.rest)]
    named = written.numbered.get(numbers[0]) if numbers else None
    match command.verb:
        case "SEARCH":
            yield Step("Searched in other words")
            allowed = [collection for collection in inquiry.scope.collections if collection.allow_llm]
            scope = replace(inquiry.scope, collections=allowed)
            return search(
                scope, command.rest[:400], FOUND_PASSAGES, inquiry.ideas - {Idea.REWRITING}
            ).passages
        case "READ" if named and numbers[1:]:
            yield Step(f"Read page {numbers[1]}")
            keys = keys_on_pages([named.chunk_set_id], numbers[1:2])
            return context.in_reading_order(list(passages_at(keys).values())) or "there is no such page"
        case "READ" if named:
            yield Step("Read on around a passage")
            return [named, *context.around([named], READ_AROUND)]
        case "SUMMARIZE" if named:
            yield from summaries.of_document(inquiry, named.document_id, chat)
            return None
        case "QUERY":
            return (yield from _query(command.rest, written))
    return "there is no such passage"


def _query(sql: str, written: Written) -> Generator[Drafted, None, str | None]:
    yield Step("Queried a table")
    try:
        result = tables.run_query(sql, written.with_tables)
    except tables.BadQuery as error:
        return str(error)
    yield from map(Closest, result.nearest)
    if not result.claims:
        return "no row matches"
    yield AnswerKind.TALLY
    yield from result.claims
    yield from map(Notice, result.notices)
    return None


def _turns(inquiry: Inquiry, chat: Chat) -> Iterator[tuple[str, str]]:
    """An earlier answer is left out if any of it is from a collection that does not allow the LLM."""
    for turn in inquiry.turns:
        answer = ""
        if not isinstance(turn, str) and turn.citations and all(each.allows_llm for each in turn.citations):
            answer = " ".join(claim.text for claim in turn.claims)
            chat.draw_on(excerpts_behind(turn.citations))
        yield question_of(turn), answer if can_send(answer) else ""


def _what_it_lacks(inquiry: Inquiry, written: Written, best: list[Passage]) -> Iterator[Notice]:
    for command in written.commands:
        if command.verb == "MISSING":
            # Only the asker's own words are repeated, since no gate reads them.
            asked = re.findall(r"[\w'’-]+", inquiry.question.casefold())
            is_theirs = set(re.findall(r"[\w'’-]+", command.rest.casefold())) <= set(asked)
            part = f"“{command.rest[:200]}”" if is_theirs else "a part of the question"
            yield Notice(f"Nothing was found on {part}.")
    given = {passage.key for passage in written.numbered.values()}
    if (fitted := sum(passage.key in given for passage in best)) < len(best):
        yield Notice(
            f"Only the best {fitted} of {len(best)} passages fit the model's context window, so this may be "
            "incomplete."
        )
