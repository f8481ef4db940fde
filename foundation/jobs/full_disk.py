"""While the disk is full, jobs wait where they are and the administrators are told."""

import math
import socket
import time
from collections.abc import Callable

from foundation.alerts import clear_alert, raise_alert
from foundation.files import disk

PAUSE_SECONDS = 10
ALERT_LINGERS_SECONDS = 120  # Longer than a job takes to try again, so that the alert does not come and go.
MESSAGE = (
    "The disk is full. Uploads are refused and jobs wait. They go on by themselves once there is room: "
    "free some space, or empty the trash."
)

_last_refusal = -math.inf


def wait_for_room(check: Callable[[], None]) -> None:
    while not disk.has_room():
        check()
        time.sleep(1)


def wait_after_refusal(check: Callable[[], None]) -> None:
    """The disk that refused a write may be one that cannot be measured from here, such as the database's."""
    global _last_refusal
    _last_refusal = time.monotonic()
    for _ in range(PAUSE_SECONDS):
        check()
        time.sleep(1)


def update_alert() -> None:
    key = f"disk of {socket.gethostname()}"
    if not disk.has_room() or time.monotonic() < _last_refusal + ALERT_LINGERS_SECONDS:
        raise_alert(key, MESSAGE)
    elif disk.has_room(disk.RESERVE_BYTES // 10):
        clear_alert(key)
