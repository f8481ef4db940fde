"""How a cited document stands on a day: in force or not, amended, superseded."""

import datetime
from collections.abc import Iterable
from dataclasses import dataclass
from uuid import UUID

from ingestion.models import Document, Link


@dataclass(frozen=True)
class Related:
    document_id: UUID
    document: str  # Its file name.


@dataclass(frozen=True)
class Standing:
    in_force: bool
    superseded_by: list[Related]
    amended_by: list[Related]
    amends: list[Related]


def standing_of(document: Document, links: Iterable[Link], day: datetime.date) -> Standing:
    """`links` may hold those of other documents too."""
    standing = Standing(document.in_force_on(day), [], [], [])
    for link in links:
        newer, amends = link.newer, link.kind == Link.Kind.AMENDS
        if amends and newer == document:
            standing.amends.append(Related(link.older.id, link.older.name))
        elif amends and link.older == document and newer.in_force_on(day):
            standing.amended_by.append(Related(newer.id, newer.name))
        elif not amends and link.older == document and newer.can_answer and (newer.first_day or day) <= day:
            standing.superseded_by.append(Related(newer.id, newer.name))
    return standing
