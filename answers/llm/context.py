"""Chooses the passages that the model reads."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate, takewhile

from answers.gate.evidence import language_of
from answers.llm import prompts
from foundation.llm import client
from ingestion.text.language import detect_language
from retrieval.lookup import passages_at
from retrieval.passages import ChunkKey, Passage

MOST_TOKENS = 8000  # Of a prompt, however large the window. More costs more, and distracts.
LONGEST_REPLY = 1500
MOST_PASSAGES = 8
WITH_NEIGHBOURS = 3
# A reranker's logit. Passages under it have nothing to do with the question.
UNRELATED_BELOW = -9.0


def reply_tokens() -> int:
    return min(LONGEST_REPLY, client.prompt_budget(0) // 4)


def room_beside(task: str) -> int:
    """The tokens that are left for passages."""
    return min(client.prompt_budget(reply_tokens()), MOST_TOKENS) - client.count_tokens(prompts.RULES + task)


def size_of(passage: Passage) -> int:
    return client.count_tokens(prompts.passages_text({100: passage})) + 1


def fitting(passages: Sequence[Passage], room: int) -> list[Passage]:
    """Whole passages, from the first on."""
    fits = sum(1 for _ in takewhile(lambda total: total <= room, accumulate(map(size_of, passages))))
    return list(passages[:fits])


def worth_reading(question: str, passages: Sequence[Passage]) -> list[Passage]:
    """Empty if the reranker found nothing that is even related. Across languages its scores cannot tell."""
    best = list(passages[:MOST_PASSAGES])
    if max((p.relevance for p in best if p.relevance is not None), default=0) >= UNRELATED_BELOW:
        return best
    language = detect_language(question)
    return [passage for passage in best if language not in ("", language_of(passage))]


def neighbours_of(passages: Sequence[Passage]) -> list[Passage]:
    """The chunks before and after the best ones, in which a sentence or a table may go on."""
    keys = [
        ChunkKey(p.chunk_set_id, p.position + step) for p in passages[:WITH_NEIGHBOURS] for step in (1, -1)
    ]
    wanted = [key for key in dict.fromkeys(keys) if key not in {passage.key for passage in passages}]
    found = passages_at(wanted)
    return [found[key] for key in wanted if key in found]


def in_reading_order(passages: Sequence[Passage]) -> list[Passage]:
    """The best document first, and each document from its start."""
    by_document = defaultdict(list)
    for passage in passages:
        by_document[passage.chunk_set_id].append(passage)
    return [
        passage
        for group in by_document.values()
        for passage in sorted(group, key=lambda passage: passage.key)
    ]
