"""Starts another of Footnote's modules as a process."""

import os
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

SOURCE_ROOT = Path(__file__).parents[1]


def start_module(
    module: str, *arguments: str, variables: Mapping[str, str] = {}, **options: Any
) -> subprocess.Popen[bytes]:
    """The child runs this copy of Footnote, whatever the current folder holds."""
    search_path = os.pathsep.join(filter(None, [str(SOURCE_ROOT), os.environ.get("PYTHONPATH")]))
    command = [sys.executable, "-P", "-m", module, *arguments]
    return subprocess.Popen(command, env={**os.environ, **variables, "PYTHONPATH": search_path}, **options)
