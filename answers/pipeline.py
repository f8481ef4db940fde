"""From a question to its stored answer: search, draft, gate, store."""

from answers.claims import Claim, Grid
from answers.drafters import amendments
from answers.drafters.choosing import drafts_for
from answers.drafters.drafts import Draft, Given
from answers.gate.checking import Gate
from answers.gate.vetting import Vetting
from answers.understanding.findings import find
from answers.understanding.inquiry import Inquiry
from answers.writing import Writer
from foundation.llm.client import Chat


def write_answer(inquiry: Inquiry, writer: Writer) -> None:
    chat = Chat() if inquiry.may_use_llm else None
    try:
        with writer.timed("search"):
            findings = find(inquiry)
        writer.note_search(findings)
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
    for drafted in _timed(draft, writer):
        if isinstance(drafted, Given):
            gate.supply(drafted.passages)
        if not isinstance(drafted, Claim | Grid):
            writer.add(drafted)
            continue
        with writer.timed("gate"):
            verdicts = list(vetting.of(drafted))
        for verdict in verdicts:
            writer.add(verdict)
        if vetting.has_lost_the_answer:
            break


def _timed(draft: Draft, writer: Writer) -> Draft:
    while True:
        with writer.timed("draft"):
            drafted = next(draft, None)
        if drafted is None:
            return
        yield drafted
