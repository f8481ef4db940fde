import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any
from uuid import UUID

from django.contrib.auth.models import User
from django.utils.text import Truncator
from tqdm import tqdm

from accounts.users import command_user
from evaluation import runs
from evaluation.access import run_for
from evaluation.errors import NoQuestions
from evaluation.golden.cases import Case
from evaluation.golden.files import read_questions
from evaluation.golden.questions import import_cases
from evaluation.models import Run
from evaluation.schemas import RunOut
from evaluation.scores.comparing import Change, Comparison, compare, run_before
from evaluation.scores.tables import comparison_tables, run_tables, verdict
from evaluation.scores.trials import Trial, trials_of
from foundation.commands import FootnoteCommand
from foundation.errors import InvalidRequest
from ingestion.corpus.access import collection_for, collection_named
from ingestion.models import Collection
from ingestion.text.cleaning import clean_line
from retrieval.ideas import Idea

MOST_LISTED = 20


class Command(FootnoteCommand):
    help = "Scores golden questions, from a file or those that are stored, and keeps the run."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("file", nargs="?", type=Path, help="questions as JSONL; the stored ones, if left out")
        add("--collection", required=True, help="a name or an id")
        add("--ask", action="store_true", help="score the answers too, with and without reranking")
        ideas = [idea.value for idea in Idea]
        add(
            "--without",
            nargs="+",
            action="extend",
            default=[],
            choices=ideas,
            metavar="IDEA",
            help=f"switch these off: {', '.join(ideas)}",
        )
        add("--save", action="store_true", help="also store the file's questions in the collection")
        add(
            "--skip-missing",
            action="store_true",
            help="leave out questions about documents that are not there",
        )
        add(
            "--compare",
            nargs="*",
            type=UUID,
            metavar="RUN",
            help="compare with the last run, or with this one; two are compared without a new run",
        )
        add("--label", default="", help="a name for the run")
        add("--owner", help="act as this user, and not as a superuser")
        add(
            "--json",
            action="store_true",
            help="print the run, its figures and each question's result as JSON",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        user = command_user(options["owner"])
        collection = collection_for(user, collection_named(user, options["collection"]).id, editing=True)
        named = self._named_runs(user, collection, options["compare"] or [])
        run = named.pop() if len(named) == 2 else self._run(collection, options)
        before = None if options["compare"] is None else named[0] if named else run_before(run)
        comparison = compare(before, run) if before else None
        if options["compare"] is not None and not before:
            self._tell("There is no earlier run to compare with.")
        if options["json"]:
            self._print_json(run, comparison)
        elif comparison:
            self._print_comparison(comparison)
        else:
            self._print_run(run)
        self._tell(f"Run {run.id} is at {run.get_absolute_url()}")

    def _named_runs(self, user: User, collection: Collection, ids: list[UUID]) -> list[Run]:
        named = [run_for(user, run_id) for run_id in ids]
        if len(named) > 2 or any(run.collection != collection or not run.figures for run in named):
            raise InvalidRequest("--compare takes at most two runs, of this collection, that are done.")
        return named

    def _run(self, collection: Collection, options: dict[str, Any]) -> Run:
        file = options["file"]
        cases = self._from_file(file, collection, options) if file else runs.stored_cases(collection)
        if not cases:
            raise NoQuestions(
                "This collection has no golden questions. Name a file, and add --save to keep them."
            )
        label = options["label"] or (file.name if file else "")
        run = runs.new_run(collection, label, options["ask"], options["without"])
        with tqdm(total=len(cases), unit="question", delay=1, leave=False, disable=None) as bar:
            runs.execute(run, cases, bar.update)
        if unready := run.setup["documents_not_ready"]:
            self._tell(f"Documents that had failed or were not ready yet: {unready:,}.")
        return run

    def _from_file(self, path: Path, collection: Collection, options: dict[str, Any]) -> list[Case]:
        try:
            with path.open("rb") as file:
                read = read_questions(file, collection, options["skip_missing"])
        except OSError as error:
            raise InvalidRequest(f"{path} cannot be read: {error.strerror}.") from error
        if read.skipped:
            self._tell(f"Questions left out, because their documents are missing: {read.skipped:,}.")
        if options["save"]:
            self._tell(str(import_cases(collection, read.cases)))
        return read.cases

    def _print_json(self, run: Run, comparison: Comparison | None) -> None:
        output = RunOut.model_validate(run).model_dump(mode="json")
        output["results"] = [trial.model_dump(mode="json") for trial in trials_of(run)]
        if comparison:
            output["comparison"] = comparison.model_dump(mode="json")
        self.stdout.write(json.dumps(output, ensure_ascii=False, indent=2))

    def _print_run(self, run: Run) -> None:
        tables = "\n\n".join(map(str, run_tables(run.figures)))
        self.stdout.write(tables or "No question has evidence, so search was not scored. Add --ask.")
        missed = [trial for trial in trials_of(run) if trial.search and not trial.search.hits_in_top]
        self._print_list("Misses", [f"{verdict(trial)}: {_question(trial)}" for trial in missed])

    def _print_comparison(self, comparison: Comparison) -> None:
        for difference in comparison.differences:
            self.stdout.write(f"{difference.setting}: {difference.before} → {difference.after}")
        for table in comparison_tables(comparison):
            self.stdout.write(f"{table}\n\n")
        changes = ", ".join(f"{count:,} {change}" for change, count in comparison.changes.items())
        unpaired = comparison.only_before + comparison.only_after
        self.stdout.write(f"Questions: {changes}, {unpaired:,} in one run only.")
        changed = [pair for pair in comparison.pairs if pair.change is not Change.SAME]
        lines = [
            f"{p.change} ({verdict(p.before)} → {verdict(p.after)}): {_question(p.after)}" for p in changed
        ]
        self._print_list("Changes", lines)

    def _print_list(self, title: str, lines: list[str]) -> None:
        if lines:
            more = [f"And {len(lines) - MOST_LISTED:,} more, in the portal or with --json."]
            shown = lines[:MOST_LISTED] + more * (len(lines) > MOST_LISTED)
            self.stdout.write("\n  ".join([f"\n{title}", *shown]))

    def _tell(self, progress: str) -> None:
        self.stderr.write(progress, style_func=str)


def _question(trial: Trial) -> str:
    """A terminal would act on control characters."""
    return Truncator(clean_line(trial.case.question)).chars(100)
