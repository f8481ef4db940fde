"""Runs rclone on the operator's remotes. It signs in, pages, and backs off when a service throttles."""

import json
import os
import re
import shutil
import subprocess
import tempfile
import threading
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any, NamedTuple

from django.conf import settings

from sources.errors import NotAllowed, Unreachable
from sources.places.network import SILENT_SECONDS

# Any other variable could hold Footnote's own keys, or define a remote that is not in the file.
_PASSED_ON = (
    *("PATH", "HOME", "TMPDIR", "SSH_AUTH_SOCK", "RCLONE_CONFIG_PASS"),
    *("HTTPS_PROXY", "NO_PROXY", "SSL_CERT_FILE"),
)
_OPTIONS = ["--use-json-log", "--ask-password=false", "--retries=1", f"--contimeout={SILENT_SECONDS}s"]


class Location(NamedTuple):
    remote: str
    path: str
    options: dict[str, str]  # The remote's own, from the file.

    def joined(self, path: str = "") -> str:
        folder = f"{self.path.rstrip('/')}/" if self.path and path else self.path
        return f"{self.remote}:{folder}{path}"


class RcloneFailed(Unreachable):
    """`unlisted` has the folders that rclone could not list, if it went on and listed all the others."""

    unlisted: tuple[str, ...] = ()


def remotes() -> dict[str, dict[str, str]]:
    if not settings.RCLONE_CONFIG:
        raise NotAllowed("No drives are open to sources. The operator names them in RAG_RCLONE_CONFIG.")
    if not os.access(settings.RCLONE_CONFIG, os.R_OK):
        raise NotAllowed("The file that RAG_RCLONE_CONFIG names does not exist, or Footnote may not read it.")
    with running("config", "dump", seconds=SILENT_SECONDS) as output:
        dump = output.read()
    return json.loads(dump)


def allowed_location(location: str) -> Location:
    """Only a name from the file passes, so neither ":sftp,host=…:" nor "remote,option=…:" does."""
    remote, colon, path = location.partition(":")
    if not colon or remote not in (known := remotes()):
        names = ", ".join(remotes()) or "none yet"
        raise NotAllowed(f"Write it as REMOTE:PATH, with one of the operator’s remotes ({names}).")
    # Rclone reads full-width dots and slashes as plain ones.
    if ".." in re.split(r"[/\\]", unicodedata.normalize("NFKC", path)) or not path.isprintable():
        raise NotAllowed("Give the folder’s path without “..” and without control characters.")
    return Location(remote, path, known[remote])


@contextmanager
def running(*arguments: str, seconds: float) -> Iterator[IO[bytes]]:
    """Read the output to its end. Leaving the block raises if rclone failed."""
    if not (program := shutil.which("rclone")):
        raise NotAllowed(
            "Drives need rclone on the server. Install it with “apt-get install rclone” or “brew install rclone”."
        )
    command = [program, f"--config={settings.RCLONE_CONFIG}", *_OPTIONS, *arguments]
    environment = {name: value for name, value in os.environ.items() if name.upper() in _PASSED_ON}
    with (
        tempfile.TemporaryFile() as log,
        subprocess.Popen(
            command, env=environment, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=log
        ) as process,
    ):
        assert process.stdout
        deadline = threading.Timer(seconds, process.kill)
        deadline.daemon = True
        deadline.start()
        try:
            yield process.stdout
            process.wait()
        finally:
            deadline.cancel()
            process.kill()
        if process.returncode < 0:
            raise RcloneFailed(f"rclone was stopped, or did not finish within {seconds:,.0f} seconds.")
        if process.returncode:
            log.seek(0)
            raise _failure([_log_entry(line) for line in log.read().decode(errors="replace").splitlines()])


def _log_entry(line: str) -> dict[str, Any]:
    """Older versions write their last words as plain text, after the time."""
    with suppress(ValueError):
        if isinstance(entry := json.loads(line), dict):
            return entry
    return {"msg": re.sub(r"^[\d/]+ [\d:]+ ", "", line)}


def _failure(log: list[dict[str, Any]]) -> RcloneFailed:
    words = next((entry["msg"] for entry in reversed(log) if entry.get("msg", "").strip()), "no reason")
    # An address may be signed, and so be a secret.
    cause = " ".join(re.sub(r"https?://[^\s\"]+", "…", words).split())[:300]
    failure = RcloneFailed(f"rclone failed ({cause}). Check the path, and the remote with “rclone config”.")
    unlisted = [entry.get("object", "") for entry in log if entry.get("msg", "").startswith("error listing")]
    failure.unlisted = tuple(unlisted) if all(unlisted) else ()
    return failure
