from typing import Any

from foundation.inference.needed import first_models
from foundation.inference.store import compiled_folder
from rag_project.management.commands import web
from rag_project.processes.listening import listen
from rag_project.processes.serve import become_supervisor


class Command(web.Command):
    help = "Runs everything: the database, the web server and a worker."

    def handle(self, *args: Any, host: str, port: int, **options: Any) -> None:
        listen(host, port).close()  # A port that is taken should not wait for a download to be told.
        for model in first_models():
            compiled_folder(*model)
        become_supervisor(host, port)
