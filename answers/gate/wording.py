"""Holds a claim's names and words against its evidence."""

import difflib
import re
from itertools import pairwise

from answers.gate.dates import month_names
from answers.gate.evidence import Source
from answers.gate.figures import Mentions, identifiers_in
from answers.gate.matching import Wording
from answers.gate.words import capitalised_words, content_terms, is_function_word, squeezed
from ingestion.index.terms import words_of

_SUPPORTED_SHARE = 0.6
_SAME_ROOT = 5  # Letters. Stems miss "inspection" and "inspector", and the compounds of some languages.
_LIKE_A_TRANSLATION = 0.7


def missing_name(
    claim: Wording, mentions: Mentions, sources: list[Source], question: str, context: str
) -> str:
    """An identifier or a name that the evidence lacks, or "". `context` shows which words are ordinary."""
    evidence = _evidence(sources)
    known = _spellings(evidence)
    for identifier in mentions.identifiers:
        if squeezed(identifier.text) not in known:
            return identifier.text
    for word, opens_sentence in capitalised_words(mentions.words):
        if (
            squeezed(word) in known
            or squeezed(word).removesuffix("s") in known
            or f"{squeezed(word)}s" in known
        ):
            continue
        if claim.translated and _may_be_translated(word, opens_sentence, claim, known | _spellings(question)):
            continue
        is_noun = claim.language == "de" and word.istitle()
        if (opens_sentence or is_noun) and _is_ordinary(word, claim.language, evidence, context):
            continue
        if not _is_inflected(word, claim.language, evidence):
            return word
    return ""


def unsupported_words(claim: Wording, mentions: Mentions, sources: list[Source], question: str) -> list[str]:
    """The words that the evidence lacks, if they are too many. The question's own words count neither way."""
    terms = content_terms(mentions.words, claim.language)
    known = content_terms(_evidence(sources), claim.language)
    missing = {term for term in terms - known if not _has_root(term, known)}
    exact = len(mentions.figures) + len(mentions.dates) + len(mentions.identifiers)
    supported = len(terms - missing) + exact
    added = missing - content_terms(question, claim.language)
    from_quotes = exact or any(_has_root(term, source.terms) for source in sources for term in terms)
    if (
        from_quotes
        and supported >= _SUPPORTED_SHARE * (supported + len(added))
        and 2 * supported >= len(missing)
    ):
        return []
    return [word for word in words_of(claim.text) if content_terms(word, claim.language) & missing] or [
        claim.text
    ]


def _evidence(sources: list[Source]) -> str:
    months = [month_names(date) for source in sources for date in source.dates]
    return "\n".join(
        [*(text for source in sources for text in (source.excerpt.text, *source.labels)), *months]
    )


def _spellings(text: str) -> set[str]:
    """Its words whole, in parts and in pairs, so that X-200, X200 and X 200 are one name."""
    words = words_of(text.replace("_", " "))
    whole = [*words, *(identifier.text for identifier in identifiers_in(text))]
    parts = [part for word in words for part in re.split(r"[/'’]|(?<=\D)[-.](?=\D)", word)]
    letters = [part for word in words for part in re.findall(r"[^\W\d_]{2,}", word)]
    return set(map(squeezed, [*whole, *parts, *letters, *map("".join, pairwise(words))]))


def _is_ordinary(word: str, language: str, evidence: str, context: str) -> bool:
    """Whether a word that opens a sentence is no name. Without a sign of that, it is taken for one."""
    if is_function_word(word, language):
        return True
    if language == "de" and word.casefold() in evidence.casefold():
        return True
    lower_case = " ".join(other for other in words_of(context) if other.islower())
    return bool(
        content_terms(word, language)
        & (content_terms(lower_case, language) | content_terms(evidence, language))
    )


def _is_inflected(word: str, language: str, evidence: str) -> bool:
    """Other languages decline their names. In English, Johnson is not Johnston, nor Austria Australia."""
    return language != "en" and bool(content_terms(word, language) & content_terms(evidence, language))


def _may_be_translated(word: str, opens_sentence: bool, claim: Wording, known: set[str]) -> bool:
    if opens_sentence or squeezed(word) in known or (claim.language == "de" and word.istitle()):
        return True
    return word.istitle() and bool(difflib.get_close_matches(squeezed(word), known, 1, _LIKE_A_TRANSLATION))


def _has_root(term: str, known: set[str]) -> bool:
    return term in known or (len(term) >= _SAME_ROOT and any(term[:_SAME_ROOT] in other for other in known))
