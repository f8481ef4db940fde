"""A program that follows a release's manual keeps working. Its examples run with those of today's manual."""

import json
from pathlib import Path

import pytest
from django.core.management import get_commands, load_command_class

from rag_project import environment
from tests.upgrades import interface
from tests.upgrades.installations import RELEASES


@pytest.fixture(params=sorted(RELEASES.iterdir()), ids=lambda path: path.name)
def documented(request):
    return json.loads((request.param / "documented.json").read_text())


def test_every_call_and_field_is_still_there(documented, api):
    assert set(documented["api"]) - set(interface.api_names(api.get("/api/v1/openapi.json").json())) == set()


def test_every_command_and_option_is_still_there(documented):
    for name, options in documented["commands"].items():
        parser = load_command_class(get_commands()[name], name).create_parser("footnote", name)
        assert set(options) <= interface.options_in(parser.format_help()), name


def test_every_setting_is_still_read(documented):
    assert set(documented["settings"]) <= interface.settings_in(Path(environment.__file__).read_text())
