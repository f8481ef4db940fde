"""The ideas in search that an evaluation can switch off, to measure what each one is worth."""

from enum import StrEnum


class Idea(StrEnum):
    KEYWORD = "keyword"
    VECTOR = "vector"
    RERANK = "rerank"
    NAMING = "naming"  # Prefer the documents that the question names.
    SHORTENING = "shortening"  # Cut the question down to what it asks.
    TYPOS = "typos"
    EXACT = "exact"  # Identifiers and quoted phrases first.
    CLOSENESS = "closeness"  # The question's words count more where they stand together.
    SUBSTANCE = "substance"  # Passages with numbers, and the openings of sections, count more.
    PAGES = "pages"  # A page that the question names by its number comes first.
    VARIETY = "variety"  # Neighbours and copies give way.
    REWRITING = "rewriting"  # By the LLM.


ALL_IDEAS = frozenset(Idea)
