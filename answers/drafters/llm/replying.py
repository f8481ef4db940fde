"""One call to the model: a prompt that fits its window, and the claims of its reply as they arrive."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from itertools import islice

from answers import tables
from answers.drafters.drafts import Drafted, Given, Notice
from answers.drafters.llm import context, prompts
from answers.drafters.llm.prose import Command, ProseReader
from foundation.database.connection import release_connection
from foundation.llm.client import Chat, can_send, count_tokens
from foundation.llm.errors import ContextTooLong, PromptCut, ReplyCutOff
from retrieval.lookup import excerpts_behind
from retrieval.passages import Passage

MOST_CLAIMS = 60
WITH_TABLES = 4  # The first passages, whose whole tables may be queried.
_ATTEMPTS_TO_FIT = 3


@dataclass
class Written:
    numbered: dict[int, Passage]
    with_tables: Sequence[Passage]
    commands: list[Command] = field(default_factory=list)
    has_claims: bool = False


def reply(
    chat: Chat, task: str, passages: Sequence[Passage], may_look_up: bool = False, has_looked_up: bool = False
) -> Generator[Drafted, None, Written]:
    """The model is given as many of the passages as fit, from the first on."""
    most = context.MOST_AFTER_LOOKING_UP if has_looked_up else context.MOST_TOKENS
    for _ in range(_ATTEMPTS_TO_FIT):
        described = tables.describe(passages[:WITH_TABLES]) if may_look_up else ""
        if not can_send(described) or count_tokens(described) > context.room_beside(prompts.RULES, most) // 2:
            described = ""
        rules = prompts.RULES + prompts.LOOK_UPS * may_look_up + prompts.QUERIES * bool(described)
        given = context.fitting(passages, context.room_beside(rules + described + task, most))
        if passages and not given:
            break
        written = Written(dict(enumerate(context.in_reading_order(given), 1)), passages[:WITH_TABLES])
        chat.draw_on(excerpts_behind([*given, *written.with_tables]))
        prompt = f"{prompts.material(written.numbered, described)}\n\n{task}"
        try:
            with closing(chat.stream(rules, prompt, context.reply_tokens())) as pieces:
                yield from _read(pieces, written)
        except (ReplyCutOff, PromptCut) as error:
            if written.has_claims:
                yield Notice("The model's reply or its prompt was cut short, so this may be incomplete.")
            elif isinstance(error, PromptCut):
                continue
            elif not written.commands:
                raise
        except ContextTooLong:
            continue  # The client has learned the server's real window by now.
        return written
    raise ContextTooLong


def _read(pieces: Iterator[str], written: Written) -> Iterator[Drafted]:
    yield Given(list(written.numbered.values()))
    release_connection()
    for each in islice(ProseReader(written.numbered).read(pieces), MOST_CLAIMS):
        if isinstance(each, Command):
            written.commands.append(each)
        else:
            written.has_claims = True
            yield each
            release_connection()
