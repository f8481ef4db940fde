"""Gives memory back while a process has nothing to do."""

import ctypes
import platform
import threading
import time
from typing import NoReturn

from foundation.inference import runtime

IDLE_SECONDS = 30


def shrink_when_idle(unload_models: bool) -> None:
    """A worker can spare the second that loading a model again takes. Someone who asks cannot."""

    def watch() -> NoReturn:
        shrunk_after = -1.0
        while True:
            time.sleep(IDLE_SECONDS / 3)
            if (
                shrunk_after != (last_run := runtime.last_run_at())
                and time.monotonic() > last_run + IDLE_SECONDS
            ):
                shrunk_after = last_run
                shrink(unload_models)

    threading.Thread(target=watch, name="idling", daemon=True).start()


def shrink(unload_models: bool) -> None:
    if unload_models:
        runtime.unload_models()
    if platform.libc_ver()[0] == "glibc":  # It keeps what was freed between blocks that are in use.
        ctypes.CDLL(None).malloc_trim(0)
