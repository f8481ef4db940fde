"""`web` and `worker` as child processes, which never outlive the command that started them."""

import os
import signal
import subprocess
import threading
import time
from contextlib import suppress
from typing import Self

from foundation.processes import start_module

STOP_SECONDS = 8


class Role:
    def __init__(self, *arguments: str) -> None:
        self.name, self._arguments = arguments[0], arguments
        self._process: subprocess.Popen[bytes] | None = None

    def start(self) -> None:
        self.stop()
        # In a group of its own it hears Ctrl-C only through `stop`, and its children can be ended with it.
        self._process = start_module(__name__, *self._arguments, stdin=subprocess.PIPE, process_group=0)

    def is_running(self) -> bool:
        return self._process is not None and self._process.poll() is None

    def stop(self) -> None:
        if self._process:
            self._process.terminate()
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(STOP_SECONDS)
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.communicate()
            self._process = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()


def _stop_with_parent() -> None:
    """The pipe closes when the parent ends, even by a kill."""
    os.read(0, 1)
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(STOP_SECONDS)
    os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    from rag_project.cli import main

    threading.Thread(target=_stop_with_parent, daemon=True).start()
    main()
