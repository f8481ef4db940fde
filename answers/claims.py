"""What a drafter proposes. Nothing here is shown until the gate has passed it."""

from dataclasses import dataclass
from uuid import UUID


@dataclass(frozen=True)
class Quote:
    chunk_id: UUID
    text: str
    start: int | None = (
        None  # Where it stands in the passage, if the drafter knows. A table repeats its values.
    )


@dataclass(frozen=True)
class Claim:
    text: str  # One sentence.
    quotes: tuple[Quote, ...]
    marked: str = ""  # The words of `text` that are the answer itself.
