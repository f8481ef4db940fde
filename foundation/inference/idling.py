"""Gives memory back while a process has nothing to do."""

import ctypes
import math
import platform
import threading
import time
from typing import NoReturn

from foundation.inference import IDLE_SECONDS, runtime

LARGE = 60 * 2**20  # Bytes. Search needs no larger model.


def shrink_when_idle(larger_than: int = 0, after: float = IDLE_SECONDS) -> None:
    """Unloads the models of over so many bytes after so many seconds. Loading them again takes a second or two."""

    def watch() -> NoReturn:
        done = None
        while True:
            time.sleep(IDLE_SECONDS / 3)
            idle = time.monotonic() - (last_run := runtime.last_run_at())
            if idle > IDLE_SECONDS and done != (step := (last_run, idle > after)):
                done = step
                shrink(larger_than if idle > after else math.inf)

    threading.Thread(target=watch, name="idling", daemon=True).start()


def shrink(larger_than: float) -> None:
    runtime.unload_models(larger_than)
    if platform.libc_ver()[0] == "glibc":  # It keeps what was freed between blocks that are in use.
        ctypes.CDLL(None).malloc_trim(0)
