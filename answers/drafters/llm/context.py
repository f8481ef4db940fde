"""Chooses the passages that the model reads."""

from collections.abc import Sequence
from itertools import accumulate, takewhile

from answers.drafters.llm import prompts
from foundation.llm import client
from retrieval.lookup import passages_at
from retrieval.passages import ChunkKey, Passage
from retrieval.scope import Scope

# Of a prompt, however large the window. More costs more, and distracts.
MOST_TOKENS, MOST_AFTER_LOOKING_UP = 8000, 14_000
LONGEST_REPLY = 1500
MOST_PASSAGES = 8
WITH_NEIGHBOURS = 3


def reply_tokens() -> int:
    return min(LONGEST_REPLY, client.prompt_budget(0) // 4)


def room_beside(text: str, most: int = MOST_TOKENS) -> int:
    """The tokens that are left for passages."""
    return min(client.prompt_budget(reply_tokens()), most) - client.count_tokens(text)


def fitting(passages: Sequence[Passage], room: int) -> list[Passage]:
    """Whole passages, from the first on."""
    sizes = (client.count_tokens(prompts.material({100: passage})) + 1 for passage in passages)
    fits = sum(1 for _ in takewhile(lambda total: total <= room, accumulate(sizes)))
    return list(passages[:fits])


def may_be_sent(passage: Passage, scope: Scope) -> bool:
    allowed = any(each.id == passage.collection_id and each.allow_llm for each in scope.collections)
    return allowed and client.can_send(prompts.material({1: passage}))


def around(passages: Sequence[Passage], reach: int = 1) -> list[Passage]:
    """The chunks after and before these, the nearest first. A sentence, a list or a table may go on in them."""
    keys = [
        ChunkKey(passage.chunk_set_id, passage.position + sign * distance)
        for distance in range(1, reach + 1)
        for passage in passages
        for sign in (1, -1)
    ]
    found = passages_at(keys)
    return [found[key] for key in keys if key in found]


def in_reading_order(passages: Sequence[Passage]) -> list[Passage]:
    """The best document first, and each document from its start."""
    documents = [passage.chunk_set_id for passage in passages]
    return sorted(passages, key=lambda passage: (documents.index(passage.chunk_set_id), passage.position))
