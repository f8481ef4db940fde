"""The reference pages of the manual, from the places where settings and commands are defined."""

import ast
import os
import sys
from argparse import Action, ArgumentParser
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path

import django
from django.core.management import get_commands, load_command_class

from foundation.logs import OWN_PACKAGES

ENVIRONMENT = Path("rag_project/environment.py")
NOTICE = "<!-- scripts/reference writes this page from {}. -->\n"
SETTINGS = """# Settings

Each setting is an environment variable, and none is required. A value that makes no sense stops the start with a
message that names it."""
COMMANDS = """# Commands

Run a command as `footnote NAME`, which is `.venv/bin/footnote NAME` in a clone. It uses the database of a running
`serve`, or starts the embedded one for itself. Results go to standard output and progress to standard error. A failure
is one line with its cause, and an exit status other than 0. Commands act as a superuser unless `--owner` names a user.

```sh
footnote ingest ~/contracts --collection Contracts
footnote ask "How long is the notice period?" --collection Contracts
```"""


def settings_page() -> Iterator[str]:
    yield NOTICE.format(ENVIRONMENT) + SETTINGS
    source = ENVIRONMENT.read_text()
    lines, variables = source.splitlines(), dict(_variables(source))
    for number, line in enumerate(lines, 1):
        if line.startswith("# == "):
            yield f"\n## {line.removeprefix('# == ')}\n\n| Variable | Meaning | Default |\n|---|---|---|"
        elif number in variables:
            name, default = variables[number]
            comment = takewhile(lambda above: above.startswith("#:"), reversed(lines[: number - 1]))
            meaning = " ".join(reversed([part.removeprefix("#: ") for part in comment]))
            if not meaning:
                sys.exit(f"{ENVIRONMENT}:{number}: Describe {name} in a #: comment above this line.")
            yield _row(f"`{name}`", meaning, default and f"`{default}`")


def _variables(source: str) -> Iterator[tuple[int, tuple[str, str]]]:
    """The line, name and plain default of each call such as `_number("RAG_MAX_FILE_MB", 500)`."""
    for call in ast.walk(ast.parse(source)):
        match call:
            case ast.Call(ast.Name(reader), [ast.Constant(str(name)), *rest]) if reader.startswith("_"):
                match rest:
                    case [ast.Constant(default)]:
                        yield call.lineno, (name, str(default))
                    case _:
                        yield call.lineno, (name, "false" if reader == "_flag" else "")


def commands_page() -> Iterator[str]:
    yield NOTICE.format("each command's help") + COMMANDS
    for name, app in sorted(get_commands().items()):
        if app.partition(".")[0] not in OWN_PACKAGES:
            continue
        command = load_command_class(app, name)
        parser = ArgumentParser(f"footnote {name}", add_help=False)
        command.add_arguments(parser)
        usage = " ".join(parser.format_usage().split()[1:])
        yield f"\n## {name}\n\n{command.help}\n\n`{usage}`"
        if parser._actions:
            yield "\n| Argument | Meaning | Default |\n|---|---|---|"
            yield from (_argument(name, action) for action in parser._actions)


def _argument(command: str, action: Action) -> str:
    name = action.option_strings[-1] if action.option_strings else action.metavar or action.dest
    if not action.help:
        sys.exit(f"Give {name} of the command {command} a help text.")
    return _row(
        f"`{name}`", action.help[0].upper() + action.help[1:], action.default and f"`{action.default}`"
    )


def _row(*cells: str | None) -> str:
    return "| " + " | ".join((cell or "").replace("|", "\\|") for cell in cells) + " |"


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    pages = {Path("docs/settings.md"): settings_page(), Path("docs/commands.md"): commands_page()}
    for path, lines in pages.items():
        text = "\n".join(lines) + "\n"
        if "--check" not in sys.argv:
            path.write_text(text)
        elif path.read_text() != text:
            sys.exit(f"{path} is out of date. Run scripts/reference.")


if __name__ == "__main__":
    main()
