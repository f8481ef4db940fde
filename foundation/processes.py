"""Starts another of Footnote's modules as a process."""

import os
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NoReturn

SOURCE_ROOT = Path(__file__).parents[1]


def start_module(
    module: str, *arguments: str, variables: Mapping[str, str] = {}, **options: Any
) -> subprocess.Popen[bytes]:
    return subprocess.Popen(_command(module, *arguments), env=_environment(variables), **options)


def become_module(module: str, *arguments: str) -> NoReturn:
    """Replaces this process, which keeps its number."""
    sys.stdout.flush()
    os.execve(sys.executable, _command(module, *arguments), _environment({}))


def _command(module: str, *arguments: str) -> list[str]:
    return [sys.executable, "-P", "-m", module, *arguments]


def _environment(variables: Mapping[str, str]) -> dict[str, str]:
    """The module is this copy of Footnote's, whatever the current folder holds."""
    search_path = os.pathsep.join(filter(None, [str(SOURCE_ROOT), os.environ.get("PYTHONPATH")]))
    return {**os.environ, **variables, "PYTHONPATH": search_path}
