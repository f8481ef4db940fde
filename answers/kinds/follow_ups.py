"""Spells out a follow-up as a whole question, and leaves a change of subject alone."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

from answers.conversations.presenting import present_all
from answers.conversations.shown import ShownAnswer, ShownCitation
from answers.gate.words import content_terms, is_function_word
from answers.inquiry import Inquiry
from answers.kinds.named_things import things_in
from answers.llm import prompts
from answers.models import Answer, RewriteSource
from foundation.database.connection import release_connection
from foundation.llm.errors import ContextTooLong, ReplyCutOff, UntrustedServer, UnusableReply
from ingestion.models import ChunkSet
from retrieval.lookup import excerpts_behind

TURNS = 3
_LONGEST_TURN = 400  # Characters of an earlier question or answer that the model is given.
_LONGEST_REWRITE = 500
_LEAD_IN = re.compile(r"(?i)(?:(?:and|but|so|ok|okay)\b,? )?(?:(?:what|how) about )?")
_PRONOUN = re.compile(
    r"\b(?:(?P<owner>[Ii]ts|[Tt]heir|[Hh]is|[Hh]er(?= \w))|[Ii]t|[Tt]hey|them|[Ss]?[Hh]e|She|him|her|th(?:at|is) one)\b"
)
_PERSONAL = {"he", "she", "him", "his", "her"}
# The "it" of "is it safe to…" and "how long does it take to…" stands for nothing earlier.
_EMPTY_IT = re.compile(
    r"(?i)\bit(?:'s)? (?:(?:takes?|means?|costs?) (?:\w+ ){0,6}|(?:\w+ ){1,3})(?:to|that|if|when|for \w+ to)\b"
)
_STANDS_ALONE = re.compile(
    r"(?i)(?:what|which|who|when|where|why|how|is|are|was|were|do|does|did|can|list)\b"
)
_BARE_TALLY = re.compile(
    r"(?i)(?:(?P<list>(?:list|name)(?: them)?(?: all)?(?: of them)?)|how many(?: are there)?)\W*"
)
_TALLY_OPENING = re.compile(r"(?i)(?:how many|(?:list|name)(?: all)?(?: the)?) ")
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d\b")
_TOPIC = re.compile(
    r"(?i).*\b(?:of|for|about|does|do|did|is|are|was|were) ((?:the|a|an|our|my) [\w -]+?)"
    r"(?:['’]s\b.*| (?:cost|have|take|work|weigh|last|start|end)\b.*|\W*)"
)


@dataclass(frozen=True)
class Turn:
    question: str  # Spelled out, if it was a follow-up itself.
    answer: str
    marked: str
    question_sources: frozenset[int]  # The chunk sets whose words it may hold.
    answer_sources: frozenset[int]
    citations: Sequence[ShownCitation] = ()


def spell_out(inquiry: Inquiry) -> None:
    with inquiry.writer.timed("follow-up"):
        turns = history(inquiry)
        if not turns:
            return
        if by_model := _by_model(inquiry, turns):
            text, sources = (
                by_model,
                frozenset().union(*(t.question_sources | t.answer_sources for t in turns)),
            )
        else:
            text, last = resolve(inquiry.question, turns[-1].question, turns[-1].marked), turns[-1]
            sources = last.question_sources | (
                last.answer_sources if last.marked and last.marked in text else frozenset()
            )
        if text != inquiry.question:
            inquiry.question = text
            inquiry.writer.store_rewrite(text, sources)


def history(inquiry: Inquiry) -> list[Turn]:
    """The latest turns, oldest first, as the asker may see them today."""
    answer = inquiry.writer.answer
    earlier = Answer.objects.filter(conversation=answer.conversation_id, created_at__lt=answer.created_at)
    turns: list[Turn] = []
    for said in inquiry.earlier or present_all(inquiry.user, earlier.order_by("-created_at")[:TURNS])[::-1]:
        turns.insert(0, _turn(said) if isinstance(said, ShownAnswer) else _bare_turn(said, turns))
    if inquiry.chat:
        # Whatever is taken from a turn ends up in a prompt.
        sources = {id for turn in turns for id in turn.question_sources | turn.answer_sources}
        withheld = ChunkSet.objects.filter(id__in=sources, version__document__collection__allow_llm=False)
        ids = set(withheld.values_list("id", flat=True))
        turns = list(takewhile(lambda turn: not ids & (turn.question_sources | turn.answer_sources), turns))
    return turns[::-1]


def resolve(question: str, previous: str, marked: str = "") -> str:
    """By English grammar alone. `marked` is the previous answer itself, such as the person that it named."""
    lead_in = _LEAD_IN.match(question)
    assert lead_in  # Every part of it is optional.
    rest = question[lead_in.end() :].strip()
    if (bare := _BARE_TALLY.fullmatch(rest)) and (opening := _TALLY_OPENING.match(previous)):
        return f"{'List all' if bare['list'] else 'How many'} {previous[opening.end() :]}"
    if pronoun := _pronoun_in(rest):
        is_person = pronoun[0].lower() in _PERSONAL and previous.lower().startswith("who")
        if subject := marked if is_person and marked else _subject_of(previous):
            subject += "'s" if pronoun["owner"] else ""
            whole = rest[: pronoun.start()] + subject + rest[pronoun.end() :]
            return _as_question(whole) if pronoun["owner"] and not pronoun.start() else whole
    if lead_in[0] and rest and not _STANDS_ALONE.match(rest):
        return _completed(rest.rstrip("?.! "), previous) or question
    return question


def _turn(answer: ShownAnswer) -> Turn:
    rewritten = answer.record.rewritten_question
    borrowed = (
        RewriteSource.objects.filter(rewrite=answer.id).values_list("chunk_set", flat=True)
        if rewritten
        else ()
    )
    return Turn(
        question=rewritten or answer.question,
        answer=" ".join(claim.text for claim in answer.claims),
        marked=next((claim.marked for claim in answer.claims if claim.marked), ""),
        question_sources=frozenset(borrowed),
        answer_sources=frozenset(citation.chunk_set_id for citation in answer.citations),
        citations=answer.citations,
    )


def _bare_turn(question: str, latest_first: list[Turn]) -> Turn:
    """A question whose answer is not known."""
    if not latest_first:
        return Turn(question, "", "", frozenset(), frozenset())
    last = latest_first[0]
    sources = last.question_sources | last.answer_sources
    return Turn(resolve(question, last.question, last.marked), "", "", sources, frozenset())


def _by_model(inquiry: Inquiry, turns: list[Turn]) -> str:
    """Empty if there is no model, or if its reply is not this question in the conversation's own words."""
    if not inquiry.chat:
        return ""
    prompt = prompts.rewrite_text(
        [(t.question[:_LONGEST_TURN], t.answer[:_LONGEST_TURN]) for t in turns], inquiry.question
    )
    inquiry.chat.draw_on(excerpts_behind(citation for turn in turns for citation in turn.citations))
    release_connection()
    try:
        text = " ".join(inquiry.chat.complete(prompts.REWRITE_RULES, prompt, max_tokens=200).split()).strip(
            '"“”'
        )
    except (UnusableReply, ReplyCutOff, ContextTooLong, UntrustedServer):
        return ""
    terms, own = content_terms(text, "en"), content_terms(inquiry.question, "en")
    invented = terms - content_terms(prompt, "en")
    keeps_names = all(thing.is_in(text) for thing in things_in(inquiry.question))
    keeps_subject = bool(terms & own) or not own
    faithful = keeps_names and keeps_subject and 2 * len(invented) <= len(terms)
    return text if faithful and len(text) <= len(inquiry.question) + _LONGEST_REWRITE else ""


def _pronoun_in(question: str) -> re.Match[str] | None:
    """One that nothing in the question itself can stand behind."""
    pronoun = _PRONOUN.search(question)
    if not pronoun or _EMPTY_IT.match(question, pronoun.start()):
        return None
    before = re.sub(r"(?i)^(?:how|what|which) \w+|\bthe \w+ (?:of|for) \Z", "", question[: pronoun.start()])
    words = [word for word in re.findall(r"\w+", before) if not is_function_word(word)]
    only_a_verb = len(words) == 1 and bool(
        re.search(rf"(?i)(?:^|\b(?:I|we|you|who|to) ){words[0]}\b", question)
    )
    return pronoun if not words or only_a_verb else None


def _subject_of(question: str) -> str:
    if things := things_in(question):
        return things[0].text
    topic = _TOPIC.fullmatch(question)
    return (
        topic[1]
        if topic
        else " ".join(word for word in re.findall(r"\w+", question) if not is_function_word(word))
    )


def _completed(fragment: str, previous: str) -> str:
    """The words "and plan A?" or "and in 2023?" ask the previous question again, and "and the warranty?" a new one."""
    if _YEAR.search(fragment) and not content_terms(_YEAR.sub("", fragment), "en"):
        year = _YEAR.findall(fragment)[0]
        return _YEAR.sub(year, previous) if _YEAR.search(previous) else f"{previous.rstrip('?. ')} in {year}?"
    # Here a place is as much a subject as a party is.
    new, old = (things_in(re.sub(r"\b(?:in|on) ", "of ", text)) for text in (f"about {fragment}", previous))
    if new and content_terms(fragment.replace(new[0].text, ""), "en"):
        return _as_question(fragment)
    if new and old:
        alike = [thing for thing in old if thing.kin == new[0].kin] or old
        return previous.replace(alike[-1].text, new[0].text)
    if new or re.match(r"(?:for|in|on|at|with|during|if|after|before) ", fragment):
        return (
            f"{previous.rstrip('?. ')} {'for ' * bool(new and fragment.startswith(new[0].text))}{fragment}?"
        )
    return f"What is {fragment} of {old[0].text}?" if old else ""


def _as_question(noun: str) -> str:
    return f"What is {noun.rstrip('?. ')}?"
