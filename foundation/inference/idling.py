"""Gives memory back while a process has nothing to do."""

import ctypes
import platform
import threading
import time
from collections.abc import Callable
from typing import NoReturn

from foundation.inference import runtime
from foundation.inference.spec import Role

IDLE_SECONDS = 30
_HAS_GLIBC = platform.libc_ver()[0] == "glibc"
_addresses = threading.Lock()


def when_idle(action: Callable[[], None]) -> None:
    """Once each time that no model has run for a while."""

    def watch() -> NoReturn:
        done_after = None
        while True:
            time.sleep(IDLE_SECONDS / 3)
            last_run = runtime.last_run_at()
            if last_run != done_after and time.monotonic() - last_run > IDLE_SECONDS:
                done_after = last_run
                action()

    threading.Thread(target=watch, name="idling", daemon=True).start()


def shrink() -> None:
    """The models stay ready. Not for a process that also unloads them: addresses must not change meanwhile."""
    with _addresses:
        for model in runtime.loaded_models() if _HAS_GLIBC else []:
            model.graph.give_back_weights()
    _trim_heap()


def try_loading(role: Role, name: str) -> str:
    """The device that a new copy of the model runs on. The copy is gone before `shrink` can list its pages."""
    with _addresses:
        return runtime.LocalModel(role, name).graph.device


def unload() -> None:
    """Loading a model again takes a second at most."""
    runtime.unload_models()
    _trim_heap()


def _trim_heap() -> None:
    if _HAS_GLIBC:  # It keeps what was freed between blocks that are in use.
        ctypes.CDLL(None).malloc_trim(0)
