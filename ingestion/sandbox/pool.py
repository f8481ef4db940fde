"""Runs parsers in child processes with a time and a memory limit, so that a bad file fails alone."""

import copy
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, Self, TypeVar

from ingestion.sandbox.process import Child, Hung, Killed

TRIES = 3
IDLE_SECONDS = 60.0

Result = TypeVar("Result")


@dataclass(eq=False)
class _Seat:
    is_spare: bool = False
    child: Child | None = None  # It starts when it is first needed.
    freed_at: float = 0


@dataclass(eq=False)
class _Ticket:
    is_small: bool


class Children:
    """Tasks get a child in the order in which they came. A spare one, of higher priority, serves small work."""

    def __init__(self, count: int, niceness: int = 0) -> None:
        self.count, self._niceness = count, niceness
        self._seats = [_Seat(is_spare=True), *(_Seat() for _ in range(count))]
        self._free = list(self._seats)
        self._line: list[_Ticket] = []
        self._changed = threading.Condition()
        self._is_small = False
        self._check: Callable[[], None] = lambda: None
        threading.Thread(target=self._stop_idle_children, daemon=True).start()

    def for_job(self, is_small: bool, check: Callable[[], None]) -> Self:
        """The same children, for a job that `check` stops by raising."""
        view = copy.copy(self)
        view._is_small, view._check = is_small, check
        return view

    def give_way(self) -> None:
        """For a job that has turned out not to be small."""
        self._is_small = False

    def run(self, seconds: float, function: Callable[..., Result], *arguments: Any) -> Result:
        """The time limit starts when a child is free. A child that is killed or hangs is replaced."""
        task = partial(function, *arguments)
        with self._seat() as seat:
            for _ in range(TRIES - 1):
                with suppress(Killed, Hung):
                    return self._child(seat).run(seconds, task, self._check)
            return self._child(seat).run(seconds, task, self._check)

    def stop(self) -> None:
        for seat in self._seats:
            if seat.child:
                seat.child.stop()

    def _stop_idle_children(self) -> None:
        """Each holds its parsers in memory, and a new one is ready in a second or two."""
        while True:
            time.sleep(IDLE_SECONDS / 20)
            with self._changed:
                for seat in self._free:
                    if seat.child and time.monotonic() - seat.freed_at > IDLE_SECONDS:
                        seat.child.stop()
                        seat.child = None

    def _child(self, seat: _Seat) -> Child:
        self._check()
        if seat.child and seat.child.is_fit():
            return seat.child
        if seat.child:
            seat.child.stop()
        seat.child = Child(self._niceness // 3 if seat.is_spare else self._niceness)
        return seat.child

    @contextmanager
    def _seat(self) -> Iterator[_Seat]:
        seat = self._wait_for_seat(_Ticket(self._is_small))
        try:
            yield seat
        finally:
            with self._changed:
                seat.freed_at = time.monotonic()
                self._free.insert(0, seat)
                self._changed.notify_all()

    def _wait_for_seat(self, ticket: _Ticket) -> _Seat:
        with self._changed:
            self._line.append(ticket)
            try:
                while not (seat := self._seat_for(ticket)):
                    self._changed.wait(1)
                    self._check()
            finally:
                self._line.remove(ticket)
                self._changed.notify_all()
            self._free.remove(seat)
            return seat

    def _seat_for(self, ticket: _Ticket) -> _Seat | None:
        """The spare one for small work. Else the one freed last, so that no more start than are needed at once."""
        first_small = next((waiting for waiting in self._line if waiting.is_small), None)
        for seat in sorted(self._free, key=lambda seat: not seat.is_spare):
            if ticket is (first_small if seat.is_spare else self._line[0]):
                return seat
        return None
