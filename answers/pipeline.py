"""From a question to its stored answer: search, draft, gate, store."""

from collections.abc import Generator
from contextlib import suppress

from answers.claims import Claim, Grid, Refused
from answers.drafters import amendments
from answers.drafters.choosing import drafts_for
from answers.drafters.drafts import AnswerRefused, Draft, Drafted, Given
from answers.gate.checking import Gate
from answers.gate.vetting import Vetting
from answers.models import AnswerKind
from answers.understanding.findings import find
from answers.understanding.inquiry import Inquiry
from answers.writing import Writer
from foundation.llm.client import Chat


def write_answer(inquiry: Inquiry, writer: Writer) -> None:
    chat = Chat() if inquiry.may_use_llm else None
    try:
        with writer.timed("search"):
            findings = find(inquiry)
        writer.note_search(findings, follows_up=bool(inquiry.turns))
        for draft in drafts_for(inquiry, findings, chat):
            _gate_and_store(draft, inquiry, writer)
        _gate_and_store(amendments.draft(inquiry, writer.shown), inquiry, writer)
    finally:
        writer.note_chat(chat)
    writer.finish()


def _gate_and_store(draft: Draft, inquiry: Inquiry, writer: Writer) -> None:
    """Each sentence can be read as soon as it has passed."""
    gate = Gate(inquiry.question)
    vetting = Vetting(gate, inquiry.in_context)
    steps, refusal = _interruptible(draft), None
    with suppress(StopIteration, AnswerRefused):
        while True:
            with writer.timed("draft"):
                drafted, refusal = steps.throw(refusal) if refusal else next(steps), None
            if isinstance(drafted, Given):
                gate.supply(drafted.passages)
            if drafted is AnswerKind.SUMMARY:  # None of its sentences is the direct answer.
                vetting.awaits_the_answer = False
            if isinstance(drafted, Claim | Grid):
                refusal = _vet(drafted, vetting, writer)
            else:
                writer.add(drafted)


def _vet(drafted: Claim | Grid, vetting: Vetting, writer: Writer) -> AnswerRefused | None:
    with writer.timed("gate"):
        verdicts = list(vetting.of(drafted))
    for verdict in verdicts:
        writer.add(verdict)
        if isinstance(verdict, Refused) and verdict.is_the_answer:
            return AnswerRefused(drafted.text if isinstance(drafted, Claim) else "", verdict.reason)
    return None


def _interruptible(draft: Draft) -> Generator[Drafted]:
    """Any iterator, as something that an exception can be thrown into."""
    yield from draft
