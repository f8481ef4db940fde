"""What the manual links to, and what its examples run, exists."""

import re
from pathlib import Path

import pytest
from django.core.management import get_commands, load_command_class

from tests.upgrades.interface import options_in, settings_in

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
BLOCK = re.compile(r"```.*?```", re.DOTALL)
# A path may end in "footnote" too.
COMMAND = re.compile(r"(?<![\w-])footnote (?!footnote)([a-z_]+)([^`\n&|#)]*)")

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"]\((?!https?:)([^)#]*)#?([^)]*)\)", BLOCK.sub("", page.read_text())):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors_of(target), f"{path}#{anchor}"


@each_page
def test_commands_and_their_options_exist(page):
    for name, rest in COMMAND.findall(page.read_text()):
        assert name in get_commands()
        usage = load_command_class(get_commands()[name], name).create_parser("footnote", name).format_help()
        assert options_in(rest) <= options_in(usage), name


@each_page
def test_settings_exist(page):
    assert settings_in(page.read_text()) <= settings_in((ROOT / "rag_project/environment.py").read_text())


def test_the_contents_name_every_page():
    contents = (ROOT / "docs/README.md").read_text()
    assert [page.name for page in ROOT.glob("docs/*.md") if f"({page.name})" not in contents] == ["README.md"]
