"""Keeps the last of the disk free. Without room for its log, Postgres stops, and then nothing can be deleted."""

import shutil

from django.conf import settings

from foundation.outages import DiskFull

RESERVE_BYTES = 200 * 2**20


def free_bytes() -> int:
    return shutil.disk_usage(settings.DATA_DIR).free


def has_room(size: int = 0) -> bool:
    return free_bytes() >= RESERVE_BYTES + size


def ensure_room(size: int) -> None:
    if not has_room(size):
        raise DiskFull
