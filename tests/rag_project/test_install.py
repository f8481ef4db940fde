import os
import runpy
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest
from hatchling.builders.wheel import WheelBuilder

from benchmarks.product import default_environment

ROOT = Path(__file__).parents[2]
FIND_ASSETS = """
import django
from django.contrib.staticfiles.finders import find
from django.template.loader import get_template

django.setup()
print(get_template("admin/base_site.html").origin.name)
print(find("sources/admin.js"))
"""


def test_a_wheel_holds_and_finds_the_templates_and_static_files(tmp_path):
    [wheel] = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with ZipFile(wheel) as archive:
        archive.extractall(installed := tmp_path / "site-packages")
    assets = [path for name in ("templates", "static") for path in (ROOT / name).rglob("*") if path.is_file()]
    assert all((installed / "rag_project" / path.relative_to(ROOT)).is_file() for path in assets)

    variables = {"PYTHONPATH": str(installed), "DJANGO_SETTINGS_MODULE": "rag_project.settings"}
    found = subprocess.check_output(
        [sys.executable, "-c", FIND_ASSETS],
        cwd=tmp_path,
        env=default_environment(tmp_path / "data") | variables,
        text=True,
    )
    assert [Path(line).is_relative_to(installed) for line in found.splitlines()] == [True, True]


@pytest.mark.parametrize("system", ["win32", "darwin"])
def test_a_platform_that_cannot_work_is_told_so_at_the_start(system, monkeypatch):
    monkeypatch.setattr(sys, "platform", system)
    monkeypatch.setattr("platform.machine", lambda: "x86_64")
    with pytest.raises(SystemExit, match="Docker"):
        runpy.run_path(str(ROOT / "rag_project" / "__init__.py"))


@pytest.mark.parametrize("uname", ["MINGW64_NT-10.0 x86_64", "Darwin x86_64"])
def test_and_before_anything_is_installed(uname, tmp_path):
    (tmp_path / "uname").write_text(f"#!/bin/sh\necho {uname}\n")
    (tmp_path / "uname").chmod(0o755)
    environment = os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    setup = subprocess.run([ROOT / "scripts" / "setup"], env=environment, capture_output=True, text=True)
    assert setup.returncode == 1 and "Docker" in setup.stderr
