import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from accounts.users import command_user
from answers.checks.texts import sentences_in, text_of
from answers.checks.verdicts import Verdict, check
from foundation.commands import FootnoteCommand
from foundation.errors import NotFound
from ingestion.corpus.access import collection_named
from retrieval.scope import scope_for


class Command(FootnoteCommand):
    help = "Checks each sentence of a file against the documents. Exits with 1 unless all are supported."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="the draft, in any format that Footnote reads")
        parser.add_argument(
            "--collection", action="append", default=[], help="a name or an id; all, if left out"
        )
        parser.add_argument("--owner", help="check as this user, and not as a superuser")

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        if not file.is_file():
            raise NotFound(f"{file} is not a file.")
        user = command_user(options["owner"])
        scope = scope_for(user, [collection_named(user, name).id for name in options["collection"]])
        verdicts = set()
        for each in check(user, scope, sentences_in(text_of(file, file.name))):
            verdicts.add(each.verdict)
            self.stdout.write(f"{each.label}: {each.text}")
            for citation in each.citations:
                self.stdout.write(f"    {citation.source}: “{citation.quote}”")
        if verdicts != {Verdict.SUPPORTED}:
            sys.exit(1)
