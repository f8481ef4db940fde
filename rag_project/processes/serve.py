"""Keeps the database, `web` and `worker` running. It loads none of the apps, which would take 90 MB."""

import signal
import sys
import time
from contextlib import nullcontext
from typing import NoReturn

from django.conf import settings

from foundation.database.embedded_postgres import EmbeddedPostgres
from foundation.errors import SetupError
from foundation.files import disk
from foundation.processes import become_module
from rag_project.processes.roles import Role

CHECK_SECONDS = 1
RETRY_SECONDS = 3
STOPPING = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def become_supervisor(host: str, port: int) -> NoReturn:
    signal.pthread_sigmask(signal.SIG_BLOCK, STOPPING)  # Until it can stop the database.
    become_module(__name__, f"--host={host}", f"--port={port}")


def _serve(options: list[str]) -> None:
    database = settings.EMBEDDED_DATABASE
    # A shell that starts a command in the background makes it ignore SIGINT.
    for number in STOPPING:
        signal.signal(number, _interrupt)
    with (
        database.running() if database else nullcontext(),
        Role("web", *options) as web,
        Role("worker") as worker,
    ):
        signal.pthread_sigmask(signal.SIG_UNBLOCK, STOPPING)
        web.start()
        worker.start()
        while True:
            time.sleep(CHECK_SECONDS)
            if not database or database.is_alive() or _start_again(database):
                for role in (role for role in (web, worker) if not role.is_running()):
                    print(f"The {role.name} process stopped. Starting it again.", file=sys.stderr)
                    role.start()


def _start_again(database: EmbeddedPostgres) -> bool:
    """On a full disk it cannot start, and will once there is room."""
    print("The database stopped. Starting it again.", file=sys.stderr)
    try:
        database.start()
    except (SetupError, OSError) as error:
        print(error if disk.has_room() else "The disk is full. Free some space.", file=sys.stderr)
        time.sleep(RETRY_SECONDS)
        return False
    return True


def _interrupt(*_: object) -> None:
    """Only the first signal counts: a second would cut the shutdown short."""
    for number in STOPPING:
        signal.signal(number, signal.SIG_IGN)
    raise KeyboardInterrupt


if __name__ == "__main__":
    try:
        _serve(sys.argv[1:])
    except KeyboardInterrupt:
        print("Footnote has stopped.", file=sys.stderr)
    except SetupError as error:
        sys.exit(error.message)
