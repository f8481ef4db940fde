"""The one way out for sources. Pages, buckets and the browser all connect through this client."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any

import httpcore2
import httpx2

from ingestion.errors import FileTooLarge
from sources.errors import Unreachable
from sources.places.addresses import Guard

AGENT = "Footnote"
SILENT_SECONDS = 30
DOWNLOAD_SECONDS = 1800


class _GuardedBackend(httpcore2.SyncBackend):
    def __init__(self) -> None:
        self._guard = Guard()

    def connect_tcp(self, host: str, *arguments: Any, **options: Any) -> httpcore2.NetworkStream:
        """Every connection starts here, whichever link or redirect led to it. TLS still checks the name."""
        *others, last = self._guard.addresses_of(host)
        for address in others:
            with suppress(httpcore2.ConnectError, httpcore2.ConnectTimeout):
                return super().connect_tcp(address, *arguments, **options)
        return super().connect_tcp(last, *arguments, **options)


class _GuardedTransport(httpx2.HTTPTransport):
    def __init__(self) -> None:
        # The base class has no argument for a backend, and sets nothing but this pool.
        self._pool = httpcore2.ConnectionPool(
            ssl_context=httpx2.create_ssl_context(), keepalive_expiry=5, network_backend=_GuardedBackend()
        )


def guarded_client() -> httpx2.Client:
    """Proxy variables are ignored, since a proxy would resolve names where the guard cannot see."""
    return httpx2.Client(
        transport=_GuardedTransport(), trust_env=False, timeout=SILENT_SECONDS, headers={"User-Agent": AGENT}
    )


@contextmanager
def network_edge(host: str) -> Iterator[None]:
    """A protocol error may quote a header, and so a secret. Its words and its traceback are left out."""
    try:
        yield
    except httpx2.TimeoutException:
        raise Unreachable(f"{host} did not answer within {SILENT_SECONDS} seconds.") from None
    except httpx2.ConnectError as error:
        raise Unreachable(f"There is no connection to {host} ({error}). Check the address.") from None
    except (httpx2.HTTPError, httpx2.InvalidURL):
        raise Unreachable(f"The answer of {host} broke off, or was not valid.") from None


def save(pieces: Iterable[bytes], target: IO[bytes], limit: int) -> None:
    """Stops a body that is endless, or that drips."""
    deadline, size = time.monotonic() + DOWNLOAD_SECONDS, 0
    for piece in pieces:
        check_size(size := size + len(piece), limit)
        if time.monotonic() > deadline:
            raise Unreachable(f"The download took over {DOWNLOAD_SECONDS // 60} minutes.")
        target.write(piece)


def check_size(size: int, limit: int) -> None:
    if size > limit:
        raise FileTooLarge(f"This is over {limit / 2**20:g} MB, so it is not downloaded.")
