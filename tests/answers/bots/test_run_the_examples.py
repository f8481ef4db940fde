"""The examples in the manual, as they stand there today and as they stood in each release."""

import json
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from tests.library import run_jobs
from tests.upgrades.installations import RELEASES
from tests.upgrades.interface import examples_in

DOCS = Path(__file__).parents[3] / "docs"
PROGRAMS = {"sh": ["bash", "-euo", "pipefail", "-c"], "python": [sys.executable, "-c"]}
_EVERY = {"today": examples_in(DOCS)} | {
    release.name: json.loads((release / "documented.json").read_text())["examples"]
    for release in sorted(RELEASES.iterdir())
}
MANUALS = {
    name: examples for name, examples in _EVERY.items() if name == "today" or examples != _EVERY["today"]
}


@pytest.fixture(params=MANUALS)
def run(site, new_key, tmp_path, request):
    """A page's examples in one language, as one script. The test does the worker's part meanwhile."""

    def output_of(page, language):
        script = MANUALS[request.param][f"{page} {language}"]
        environment = os.environ | {"SERVER": site, "KEY": new_key()}
        command = [*PROGRAMS[language], script]
        with subprocess.Popen(
            command, cwd=tmp_path, env=environment, stdout=subprocess.PIPE, text=True
        ) as example:
            while example.returncode is None:
                run_jobs()
                with suppress(subprocess.TimeoutExpired):
                    output, _ = example.communicate(timeout=0.1)
        assert example.returncode == 0
        return output

    return output_of


def test_the_api_from_curl(run):
    lines = run("api.md", "sh").splitlines()
    assert lines[:2] == ["leave.md", "Staff get 27 days of leave a year. [1]"]
    assert "event: claim" in lines and "event: answer" in lines


def test_the_api_from_python(run, site):
    answer, citation = run("api.md", "python").splitlines()
    assert answer == "A meal may cost up to 35 euros. [1]"
    assert citation.startswith(f"1 travel.md {site}/sources/")


def test_the_bots(add, run):
    add("leave.md", "# Leave\n\nStaff get 27 days of leave a year.")
    assert run("bots.md", "sh").splitlines()[-1] == "How many days of leave do staff get?"
    assert run("bots.md", "python").count("Staff get 27 days of leave a year. [1]") == 3
