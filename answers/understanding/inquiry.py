"""A question as the drafters get it: parsed, and with the turns before it."""

from collections.abc import Sequence
from dataclasses import dataclass

from answers.conversations.shown import ShownAnswer
from answers.models import AnswerKind
from answers.understanding.intents import Intent, intent_of
from foundation.llm import client
from retrieval.ideas import ALL_IDEAS, Idea
from retrieval.scope import Scope

TURNS = 3  # That a follow-up may lean on.
_TURNS_SEARCHED = 2
_LONGEST_TURN = 200  # Characters of an earlier question that are searched.

Turn = ShownAnswer | str  # Just the question, where a chat client's history has no stored answer.


@dataclass(frozen=True)
class Inquiry:
    question: str
    scope: Scope
    turns: Sequence[Turn] = ()  # Oldest first.
    ideas: frozenset[Idea] = ALL_IDEAS
    intent: Intent = Intent.ANSWER
    subject: str = ""  # The question, less the words that ask for a list or a summary.

    @property
    def may_use_llm(self) -> bool:
        return client.is_configured() and any(collection.allow_llm for collection in self.scope.collections)

    @property
    def in_context(self) -> str:
        """The whole question, after those before it. The scores decide whether the subject needs all that."""
        earlier = (question_of(turn)[-_LONGEST_TURN:].rstrip("?. ") for turn in self.turns[-_TURNS_SEARCHED:])
        return ", ".join([*earlier, self.question])


def understand(
    question: str, scope: Scope, turns: Sequence[Turn] = (), ideas: frozenset[Idea] = ALL_IDEAS
) -> Inquiry:
    turns = [turn for turn in turns if isinstance(turn, str) or turn.kind != AnswerKind.GREETING]
    return Inquiry(question, scope, turns[-TURNS:], ideas, *intent_of(question))


def question_of(turn: Turn) -> str:
    return turn if isinstance(turn, str) else turn.question
