"""Lets a few requests work at a time, keeps a line of others waiting, and refuses the rest at once."""

import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice

from foundation.database.connection import release_connection
from foundation.errors import FootnoteError

MOST_WAITING = 100
# The models spread one question over every core, so more at a time would only use more memory and connections.
LOCAL_PLACES = 4

Ticket = threading.Event  # Set once it has a place.


class Busy(FootnoteError):
    code = "busy"
    status = 503
    retryable = True
    retry_after = 10
    default_message = "Too many questions are waiting. Ask again in a few seconds."


class Line:
    """First come, first served. Each process has its own."""

    def __init__(self, places: int) -> None:
        self._places = self._usual_places = places
        self._tickets: deque[Ticket] = deque()  # Those that have a place come first.
        self._lock = threading.Lock()

    def widen(self, more_places: int) -> None:
        """To so many more than it began with. Where that is narrower than now, nobody loses a place."""
        with self._lock:
            self._places = self._usual_places + more_places
            for ticket in islice(self._tickets, self._places):
                ticket.set()

    def join(self) -> Ticket:
        """Never waits. Every ticket must be given to `turn` or to `leave`."""
        with self._lock:
            if len(self._tickets) >= self._places + MOST_WAITING:
                raise Busy
            self._tickets.append(ticket := Ticket())
            if len(self._tickets) <= self._places:
                ticket.set()
            return ticket

    def leave(self, ticket: Ticket) -> None:
        with self._lock:
            self._tickets.remove(ticket)
            if len(self._tickets) >= self._places:
                self._tickets[self._places - 1].set()

    @contextmanager
    def turn(self, ticket: Ticket | None = None) -> Iterator[None]:
        """Waits for a place, without a connection to the database."""
        ticket = ticket or self.join()
        try:
            if not ticket.is_set():
                release_connection()
                ticket.wait()
            yield
        finally:
            self.leave(ticket)


searches = Line(LOCAL_PLACES)  # Apart from questions, which may wait long for a model server.
