from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum

REPAIR = "Run doctor --repair."


class State(StrEnum):
    OK = "ok"
    NOTE = "note"  # Worth knowing, and no fault.
    FAULT = "fault"
    REPAIRED = "repaired"
    QUEUED = "queued"  # A worker will repair it.


@dataclass(frozen=True)
class Finding:
    state: State
    check: str
    message: str
    remedy: str = ""
    repair: Callable[[], object] | None = field(default=None, repr=False, compare=False)
    needs_worker: bool = False  # The repair only queues a job.

    @property
    def is_fault(self) -> bool:
        return self.state is State.FAULT
