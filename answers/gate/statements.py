"""Cuts text into statements: a clause or a table cell, with its figures and the words that say what they are."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from answers.gate.figures import Figure, Mentions
from answers.gate.words import content_terms, names_in, squeezed

_BREAK = re.compile(r"[,;，；](?!\d)|\n|\b(?:and|or|but|while|whereas|versus|vs|compared|und|y|et)\b")
_AND = re.compile(r",? ?and\b")
_ORIGIN = re.compile(r"\b(from|to|by) (?:\w+ )?\Z")


@dataclass
class Statement:
    figures: list[Figure]  # Less the years and labels, which say what a figure is about.
    terms: set[str]
    years: set[str]
    names: set[str]
    roles: dict[Figure, str] = field(default_factory=dict)  # "from", "to" or "by".
    is_cell: bool = False

    @property
    def about(self) -> set[str]:
        return self.terms | self.years | self.names


def statement_of(
    text: str, mentions: Mentions, language: str, start: int = 0, end: int | None = None
) -> Statement:
    end = len(text) if end is None else end
    figures = [figure for figure in mentions.figures if start <= figure.start < end]
    years = {str(figure.amount) for figure in figures if figure.is_year}
    years |= {str(date.year) for date in mentions.dates if date.year and start <= date.start < end}
    codes = {squeezed(found.text) for found in mentions.identifiers if start <= found.start < end}
    words = ("· " if start else "") + mentions.words[start:end]
    names = content_terms(" ".join(["of", *names_in(words)]), language) if language != "de" else set()
    codes |= {f"#{figure.amount}" for figure in figures if figure.is_label and not figure.is_year}
    amounts = [figure for figure in figures if figure.is_amount]
    roles = {f: found[1] for f in amounts if (found := _ORIGIN.search(text, max(f.start - 20, 0), f.start))}
    return Statement(
        amounts, content_terms(f"of {words}" if start else words, language), years, codes | names, roles
    )


def statements_in(text: str, mentions: Mentions, language: str) -> list[Statement]:
    """One for each clause that has an amount. Words without one go with the next clause, or the last."""
    amounts = [figure for figure in mentions.figures if figure.is_amount]
    if not amounts:
        return []
    if "respectively" in text:
        return _respectively(text, mentions, language)
    cuts = [0]
    for match in _BREAK.finditer(mentions.words, 0, amounts[-1].start):
        if any(cuts[-1] <= figure.start < match.start() for figure in amounts):
            cuts.append(match.start())
    statements = [statement_of(text, mentions, language, *span) for span in pairwise([*cuts, len(text)])]
    for cut, (before, statement) in zip(cuts[1:], pairwise(statements), strict=True):
        if _AND.match(text, cut) and statement.terms:  # "In 2024, sales were 5 and costs were 3."
            statement.years = statement.years or before.years
    return statements


def is_misplaced(
    figure: Figure, claimed: Statement, own: Statement, rival: Statement, rival_follows: bool
) -> bool:
    """Whether the claim's words fit another figure of the source better than the one that it gives."""
    amounts = {claimed_figure.amount for claimed_figure in claimed.figures} | {figure.amount}
    if rival.figures and all(other.amount in amounts for other in rival.figures):
        return False  # The claim gives that one too.
    said, ours, theirs = claimed.about, own.about - rival.about, rival.about - own.about
    if own.is_cell and rival.is_cell and len(said & theirs) > len(said & ours):
        return True
    if not any(other.unit == figure.unit for other in rival.figures):
        return False
    if said & theirs and not said & ours:
        return True
    # A later clause leaves out what it shares with the first, so the few words that it has are its own.
    if rival_follows and theirs and theirs <= said and not ours <= said:
        return True
    return any(
        (their_labels - our_labels) & said and our_labels - their_labels - said
        for our_labels, their_labels in ((own.years, rival.years), (own.names, rival.names))
    )


def _respectively(text: str, mentions: Mentions, language: str) -> list[Statement]:
    """Pairs amounts with years in order. Any other pairing is beyond code, so those stay one statement."""
    whole = statement_of(text, mentions, language)
    dated = [(f.start, str(f.amount)) for f in mentions.figures if f.is_year]
    dated += [(date.start, str(date.year)) for date in mentions.dates if date.year]
    years = list(dict.fromkeys(year for _, year in sorted(dated)))
    if len(years) < 2 or len(whole.figures) % len(years):
        return [whole]
    return [
        Statement(whole.figures[index :: len(years)], whole.terms, {year}, whole.names)
        for index, year in enumerate(years)
    ]
