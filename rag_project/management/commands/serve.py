import signal
import time
from typing import Any

from django.conf import settings
from django.db import connection

from foundation.errors import SetupError
from foundation.files import disk
from foundation.inference.needed import first_models
from foundation.inference.store import compiled_folder
from rag_project.management.commands import web
from rag_project.processes.listening import listen
from rag_project.processes.roles import Role

CHECK_SECONDS = 1
RETRY_SECONDS = 3


class Command(web.Command):
    help = "Runs everything: the database, the web server and a worker."

    def handle(self, *args: Any, host: str, port: int, **options: Any) -> None:
        listen(host, port).close()  # A port that is taken should not wait for a download to be told.
        for model in first_models():
            compiled_folder(*model)
        connection.close()
        # A shell that starts a command in the background makes it ignore SIGINT.
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, _interrupt)
        try:
            with Role("web", f"--host={host}", f"--port={port}") as server, Role("worker") as worker:
                server.start()
                worker.start()
                self._supervise(server, worker)
        except KeyboardInterrupt:
            self.stderr.write("Footnote has stopped.", style_func=str)

    def _supervise(self, *roles: Role) -> None:
        while True:
            time.sleep(CHECK_SECONDS)
            if settings.EMBEDDED_DATABASE and not settings.EMBEDDED_DATABASE.is_alive():
                self.stderr.write("The database stopped. Starting it again.")
                if not self._start_database():
                    continue
            for role in roles:
                if not role.is_running():
                    self.stderr.write(f"The {role.name} process stopped. Starting it again.")
                    role.start()

    def _start_database(self) -> bool:
        """On a full disk it cannot start, and will once there is room."""
        try:
            settings.EMBEDDED_DATABASE.start()  # type: ignore[union-attr]
        except (SetupError, OSError) as error:
            self.stderr.write(str(error) if disk.has_room() else "The disk is full. Free some space.")
            time.sleep(RETRY_SECONDS)
            return False
        return True


def _interrupt(*_: object) -> None:
    """Only the first signal counts: a second would cut the shutdown short."""
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)
    raise KeyboardInterrupt
