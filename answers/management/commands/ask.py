import datetime
from argparse import ArgumentParser, ArgumentTypeError
from typing import Any

from accounts.users import command_user
from answers.asking import Question, ask
from answers.conversations.presenting import present
from answers.conversations.shown import UNCONFIRMED, ShownAnswer
from foundation.commands import FootnoteCommand
from ingestion.corpus.access import collection_named


def _day(text: str) -> datetime.date:
    try:
        return datetime.date.fromisoformat(text.strip())
    except ValueError:
        raise ArgumentTypeError("write the date as YYYY-MM-DD") from None


class Command(FootnoteCommand):
    help = "Prints the answer to a question with its quotes, or NOT FOUND."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("question", help="the question, in quotation marks")
        parser.add_argument(
            "--collection", action="append", default=[], help="a name or an id; all, if left out"
        )
        parser.add_argument(
            "--as-of", type=_day, metavar="YYYY-MM-DD", help="use what is in force on this day, and not today"
        )
        parser.add_argument("--owner", help="ask as this user, and not as a superuser")
        parser.add_argument("--json", action="store_true", help="print the answer as the API gives it")

    def handle(self, *args: Any, **options: Any) -> None:
        user = command_user(options["owner"])
        collections = [collection_named(user, name).id for name in options["collection"]]
        answer = present(user, ask(user, Question(options["question"], collections, as_of=options["as_of"])))
        if options["json"]:
            self.stdout.write(answer.model_dump_json(indent=2))
        else:
            self._print(answer)

    def _print(self, answer: ShownAnswer) -> None:
        self.stdout.write(answer.text or "\n".join(answer.notices))
        for citation in answer.citations:
            self.stdout.write(f"\n[{citation.number}] {citation.source}: “{citation.quote}”{citation.asides}")
        for notice in answer.notices if answer.text else ():
            self.stderr.write(notice, style_func=str)
        for passage, label in zip(answer.near_misses, (UNCONFIRMED, "Also near", "Also near"), strict=False):
            pages = "".join(f", page {page}" for page in passage.pages[:1])
            self.stderr.write(f"{label}: {passage.document}{pages}: “{passage.closest}”", style_func=str)
