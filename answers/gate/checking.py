"""The gate's verdict on one claim."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace

from answers.claims import Claim, Quote, Tally
from answers.gate.calculation import Miscalculation, formatted
from answers.gate.evidence import Source
from answers.gate.figures import mentions_in
from answers.gate.matching import Wording
from answers.gate.negation import contradicts
from answers.gate.numbers import Grounds, grounds_for
from answers.gate.quotes import folded, places_of, whole_words
from answers.gate.tallies import redo_tally
from answers.gate.verdicts import Excerpt, Passed, Reason, Refused
from answers.gate.wording import missing_name, unsupported_words
from answers.gate.words import content_terms, squeezed
from ingestion.index.terms import terms_of
from ingestion.text.language import detect_language
from retrieval.passages import Passage

LONGEST_CLAIM = 1500  # Characters, unless it is the source's own text.
_SHORTEST_QUOTE = 3  # Words, unless it is a whole sentence or a cell.
_MARKUP = re.compile(r"!\[|\]\(|\]:|<[A-Za-z/!?]")

# Whether a claim and a quote in another language say related things. Code alone cannot tell.
Bilingual = Callable[[str, str], bool]


class Gate:
    def __init__(
        self, passages: Iterable[Passage], question: str = "", bilingual: Bilingual | None = None
    ) -> None:
        """`passages` are those that the drafter was given. Without `bilingual`, no translation passes."""
        self._passages = {passage.chunk_id: passage for passage in passages}
        self._question, self._bilingual = question, bilingual

    def check(self, claim: Claim) -> Passed | Refused:
        if not (claim.quotes and claim.text.strip()):
            return Refused(Reason.NO_QUOTE)
        excerpts = []
        for quote in claim.quotes:
            found = self._find(quote, claim)
            if isinstance(found, Refused):
                return found
            excerpts.append(found)
        if claim.tally:
            return _check_tally(claim, claim.tally, excerpts)
        sources = [Source(excerpt) for excerpt in dict.fromkeys(excerpts)]
        return _as_the_source_has_it(claim, sources) or self._check_rewording(claim, sources)

    def _find(self, quote: Quote, claim: Claim) -> Excerpt | Refused:
        if quote.chunk_id not in self._passages:
            return Refused(Reason.UNKNOWN_PASSAGE)
        places = places_of(quote, self._passages[quote.chunk_id])
        if len(places) <= 1:
            return places[0] if places else Refused(Reason.QUOTE_NOT_FOUND, quote.text)
        language = places[0].passage.language
        terms = set(terms_of(claim.text, language))
        return max(
            places, key=lambda place: len(terms & set(terms_of(" ".join(Source(place).sentences), language)))
        )

    def _check_rewording(self, claim: Claim, sources: list[Source]) -> Passed | Refused:
        if len(claim.text) > LONGEST_CLAIM:
            return Refused(Reason.UNRELATED)
        if markup := _MARKUP.search(claim.text):
            return Refused(Reason.MARKUP, markup[0])
        if short := next(filter(_is_too_short, sources), None):
            return Refused(Reason.QUOTE_TOO_SHORT, short.excerpt.text)
        wording = self._wording(claim.text, sources)
        grounds = grounds_for(wording, claim.calculation, sources)
        if isinstance(grounds, Refused):
            return grounds
        sources = _that_count(sources, wording, grounds)
        if refusal := self._check_words(wording, sources):
            return refusal
        excerpts = [excerpt for source in sources for excerpt in _narrowed(source, wording, grounds)]
        return _passed(claim, excerpts, calculation=grounds.calculation, translated=wording.translated)

    def _wording(self, text: str, sources: list[Source]) -> Wording:
        """Only the asker's own language excuses a claim from repeating its source's words."""
        if self._bilingual:
            language = detect_language(self._question) or detect_language(f"{self._question} {text}")
            foreign = language and any(source.language != language for source in sources)
            if foreign and detect_language(text) in (language, ""):
                return Wording(text, language, translated=True)
        return Wording(text, sources[0].language)

    def _check_words(self, claim: Wording, sources: list[Source]) -> Refused | None:
        mentions = mentions_in(claim.text, claim.language)
        context = "\n".join([self._question, *(passage.text for passage in self._passages.values())])
        if name := missing_name(claim, mentions, sources, self._question, context):
            return Refused(Reason.NAME, name)
        sentences = [sentence for source in sources for sentence in source.sentences]
        if claim.translated:
            quoted = " ".join(
                text for source in sources for text in (*source.own_labels, source.excerpt.text)
            )
            if not (self._bilingual and self._bilingual(claim.text, quoted)):
                return Refused(Reason.UNRELATED)
        elif words := unsupported_words(claim, mentions, sources, self._question):
            return Refused(Reason.UNRELATED, ", ".join(words))
        if contradicts(claim.text, claim.language, sentences, sources[0].language):
            return Refused(Reason.NEGATION)
        return None


def _passed(
    claim: Claim, excerpts: Iterable[Excerpt], calculation: str = "", translated: bool = False
) -> Passed:
    marked = whole_words(claim.marked, claim.text)
    return Passed(claim.text, marked, tuple(dict.fromkeys(excerpts)), calculation, translated)


def _as_the_source_has_it(claim: Claim, sources: list[Source]) -> Passed | None:
    """Whole sentences as they stand, or a whole cell with its own labels, need no other check."""
    source = sources[0]
    if len(sources) > 1:
        return None
    if len(source.cells) == 1 and (cell := source.cells[0]).start == source.excerpt.start:
        rest = claim.text
        for text in sorted([cell.text, *source.own_labels], key=len, reverse=True):
            rest = rest.replace(text, "", 1)
        whole = cell.end == source.excerpt.end and cell.text in claim.text
        return _passed(claim, [source.excerpt_of(cell)]) if whole and not rest.strip(" ,:") else None
    if _is_whole(source) and folded(claim.text) == folded(source.excerpt.text):
        return _passed(replace(claim, text=source.excerpt.text), [source.excerpt])
    return None


def _is_whole(source: Source) -> bool:
    spans, text, quote = source.sentence_spans, source.passage.text, source.excerpt
    return bool(spans) and not squeezed(text[spans[0][0] : quote.start] + text[quote.end : spans[-1][1]])


def _is_too_short(source: Source) -> bool:
    text = source.excerpt.text
    words = (
        len(text.split())
        if " " in source.passage.text[:200] and source.language not in ("zh", "ja", "th")
        else len(text) // 2
    )
    return words < _SHORTEST_QUOTE and not (source.cells or _is_whole(source))


def _that_count(sources: list[Source], claim: Wording, grounds: Grounds) -> list[Source]:
    """A quote that has nothing in common with the claim is not shown as its support."""
    terms = content_terms(claim.text, claim.language)
    used = {id(fact) for fact in grounds.facts}
    related = [
        source
        for source in sources
        if source.terms & terms or source.dates or any(id(fact) in used for fact in source.facts)
    ]
    return sources if claim.translated or not related else related


def _narrowed(source: Source, claim: Wording, grounds: Grounds) -> list[Excerpt]:
    """Of quoted rows, the cells that the claim uses."""
    if source.sentence_spans:
        cells = [fact.excerpt for fact in grounds.facts if fact.excerpt.cell in source.cells]
        return [source.excerpt, *cells]
    terms = content_terms(claim.text, claim.language)
    used = {fact.excerpt.cell for fact in grounds.facts if fact.excerpt.passage is source.passage}
    cells = [
        source.excerpt_of(cell)
        for cell in source.cells
        if cell in used
        or len(source.cells) == 1
        or (cell.row_label and content_terms(cell.text, source.language) & terms)
    ]
    return (
        [excerpt for excerpt in cells if excerpt.cell and excerpt.cell.row_label] or cells or [source.excerpt]
    )


def _check_tally(claim: Claim, tally: Tally, excerpts: list[Excerpt]) -> Passed | Refused:
    """The claim may hold the result, and no other number than those in the table's own labels."""
    try:
        total = redo_tally(tally, excerpts)
    except Miscalculation:
        return Refused(Reason.CALCULATION)
    labelled = {figure.amount for figure in Source(excerpts[0]).label_figures}
    before, result, after = claim.text.rpartition(formatted(total.value))
    others = mentions_in(f"{before} {after}", "en").figures
    whole_number = not re.search(r"[\d.,-]\Z", before) and not re.match(r"[.,]?\d", after)
    if not (result and whole_number and all(figure.amount in labelled for figure in others)):
        return Refused(Reason.CALCULATION)
    return _passed(claim, excerpts, calculation=total.shown)
