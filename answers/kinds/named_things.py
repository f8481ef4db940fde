"""Keeps a question about one product, ticket or party from being answered about another."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import regex

from answers.gate.evidence import language_of
from answers.gate.figures import identifiers_in
from answers.gate.verdicts import Excerpt, Passed
from answers.gate.words import is_function_word
from ingestion.index.names import name_term
from ingestion.index.terms import word_terms
from ingestion.text.language import detect_language
from ingestion.text.sentences import sentence_spans
from retrieval.passages import Passage
from retrieval.postings import read_postings
from retrieval.scope import Scope

_PERIOD = re.compile(r"(?i)[QH][1-4]|[1-4][QH]|[A-Z]{0,2}-?(?:19|20)\d\d(?!\d)|[FC]Y|\d+:\d\d")
# A noun with a letter or a serial number: "plan B", "ticket #4471".
_LABELLED = re.compile(
    r"\b([^\W\d_]{3,}) (?:([A-HJ-Z])\b(?![.&/-]\w|\. [A-Z])|(?:#|[Nn]o\. ?)(\d+)\b|(?!19|20)(\d{4,})\b(?! ?\w*s\b))"
)
_CAPITALISED = r"[A-ZÀ-Þ][^\W\d_]+"
_NAME = re.compile(rf"(?<![\w&.-]){_CAPITALISED}(?: {_CAPITALISED})*(?![\w&])")
_POSSESSIVE = re.compile("['’]s?(?!\\w)")
# "In Paris" and "on Sunday" are circumstances, which a general rule may cover without naming them.
_CIRCUMSTANCE = re.compile(r"(?i)\b(?:in|on|during|since|until|under) (?:the )?['\"“‘]?\Z")
_SENTENCE_START = re.compile(r"(?:^|[.?!:] )\W*\Z")


@dataclass(frozen=True)
class Thing:
    text: str  # As the question has it.
    words: tuple[str, ...]  # What a document must have to mention it.
    pattern: str = ""  # How a code is written.
    kin: str = ""  # How other codes of its family are: X100 for X200.

    def is_in(self, text: str) -> bool:
        if self.pattern:
            return bool(re.search(self.pattern, text))
        return _has_word("".join(self.words), text) or all(_has_word(word, text) for word in self.words)

    def is_displaced(self, texts: Sequence[str]) -> bool:
        """Whether the first of these texts to name any of its family names another."""
        for text in texts:
            if self.is_in(text):
                return False
            if self.kin and re.search(self.kin, text):
                return True
        return False


def things_in(question: str) -> list[Thing]:
    codes = codes_in(question)
    for code in codes:
        question = question.replace(code.text, "·")
    return [*codes, *_names_in(question)]


def codes_in(question: str) -> list[Thing]:
    codes = [_code(found.text) for found in identifiers_in(question) if not _PERIOD.match(found.text)]
    return [*codes, *(_labelled(m) for m in _LABELLED.finditer(question) if not is_function_word(m[1]))]


def about_the_named(question: str, passages: list[Passage], scope: Scope, several: bool) -> list[Passage]:
    """The passages whose documents mention all that the question names.

    A drafter that can join `several` documents gets those that mention any, if none mentions all.
    """
    things = things_in(question)
    if not (things and passages):
        return passages
    language = detect_language(question) or "en"
    # Manuals for different products share passages, and the one that stands for them all may be another's.
    passages = [_copy_about(things, passage) for passage in passages]
    mentioned = _mentions(things, passages, scope, language)
    passages = [p for p in passages if not _all_displaced(things, [p.text, *_labels(p)])]
    about_all = [p for p in passages if mentioned[p.chunk_set_id] == set(things)]
    if about_all or not several or set().union(*mentioned.values()) != set(things):
        return about_all
    return [passage for passage in passages if mentioned[passage.chunk_set_id]]


def is_about_another(question: str, claim: Passed) -> bool:
    """A passage may name both X100 and X200. What counts is the one that was named last before the quote."""
    codes = codes_in(question)
    return all(_all_displaced(codes, _outwards_from(excerpt)) for excerpt in claim.excerpts)


def _copy_about(things: list[Thing], passage: Passage) -> Passage:
    best = max([passage, *passage.copies], key=lambda p: sum(t.is_in(" ".join(_labels(p))) for t in things))
    return replace(best, score=passage.score, relevance=passage.relevance)


def _all_displaced(things: list[Thing], texts: list[str]) -> bool:
    """Of X100 and X200, both named, a text may be about either."""
    families = {thing.kin for thing in things if thing.kin}
    return any(all(thing.is_displaced(texts) for thing in things if thing.kin == kin) for kin in families)


def _outwards_from(excerpt: Excerpt) -> list[str]:
    text, cell = excerpt.passage.text, excerpt.cell
    if cell:
        row = text[text.rfind("\n", 0, cell.start) + 1 :].partition("\n")[0]
        return [f"{cell.column} {cell.text}", row, *_labels(excerpt.passage)]
    before = [text[start:end] for start, end in sentence_spans(text) if start < excerpt.end]
    return [excerpt.text, *reversed(before), *_labels(excerpt.passage)]


def _labels(passage: Passage) -> list[str]:
    return [passage.section, f"{passage.title} {passage.document}"]


def _mentions(
    things: list[Thing], passages: list[Passage], scope: Scope, language: str
) -> dict[int, set[Thing]]:
    """By chunk set. The index is asked only for what the passages themselves do not show."""
    languages = {passage.chunk_set_id: language_of(passage) for passage in passages}
    texts = dict.fromkeys(languages, "")
    for passage in passages:
        texts[passage.chunk_set_id] += "\n".join([passage.text, *_labels(passage), ""])
    # Names change in translation, and German gives every noun a capital.
    found = {
        id: {t for t in things if t.is_in(texts[id]) or not (t.pattern or language == languages[id] != "de")}
        for id in languages
    }
    unseen = [(id, thing) for id in languages for thing in things if thing not in found[id]]
    for chunk_set, thing in _indexed(unseen, languages, scope):
        found[chunk_set].add(thing)
    for thing in set(things).difference(*found.values()):
        for chunk_set in (id for id, text in texts.items() if _is_misspelled(thing, text)):
            found[chunk_set].add(thing)
    return found


def _indexed(
    pairs: list[tuple[int, Thing]], languages: dict[int, str], scope: Scope
) -> list[tuple[int, Thing]]:
    """The pairs in which the chunk set has all of the thing's words, in its text or in its metadata."""
    terms = {(id, thing): [word_terms(word, languages[id])[0] for word in thing.words] for id, thing in pairs}
    wanted = {form for group in terms.values() for term in group for form in (term, name_term(term))}
    postings = read_postings(scope, wanted, list(languages)) if wanted else {}
    has = {(id, term) for term, found in postings.items() for id in set(found.chunk_sets.tolist())}
    return [
        (id, t) for id, t in pairs if all({(id, term), (id, name_term(term))} & has for term in terms[id, t])
    ]


def _is_misspelled(thing: Thing, text: str) -> bool:
    """By one letter, or by letters in the wrong order. In a code, that would be another code."""
    words = {word.casefold() for word in re.findall(_CAPITALISED, text)}

    def is_near(word: str) -> bool:
        one_off = regex.compile(f"(?:{word}){{e<=1}}").fullmatch
        return _has_word(word, text) or any(
            one_off(other) or sorted(other) == sorted(word) for other in words
        )

    return not thing.pattern and all(is_near(word.casefold()) for word in thing.words)


def _has_word(pattern: str, text: str) -> bool:
    return bool(re.search(rf"(?i)(?<![^\W_]){pattern}(?![^\W_])", text))


def _code(text: str) -> Thing:
    pieces = re.findall(r"[^\W\d_]+|\d+", text)

    def written(pieces: list[str]) -> str:
        return rf"(?i)(?<![a-z\d])(?<!\d\.){'[-_./:@ ]{0,3}'.join(pieces)}(?![a-z\d]|\.\d)"

    # With no letters before its digits, as in 3M or 4.2.1, a code has no family that can be told.
    kin = (
        written([r"\d+" if piece.isdigit() else piece.casefold() for piece in pieces])
        if text[0].isalpha()
        else ""
    )
    return Thing(text, (text,), written(pieces), kin.replace(" ]{0,3}", "]?"))


def _labelled(match: re.Match[str]) -> Thing:
    noun, letter, number = rf"(?<![^\W_])(?i:{match[1].casefold()})[ _-]", match[2], match[3] or match[4]
    if letter:
        # A file name may have the letter in lower case, which in a sentence would be the article.
        return Thing(
            match[0],
            (match[1],),
            rf"{noun}(?:{letter}(?![^\W_])|{letter.lower()}[._-])",
            rf"{noun}(?:[A-HJ-Z](?![^\W_])|[a-z][._-])",
        )
    return Thing(match[0], (number,), rf"(?<!\d){number}(?!\d)", rf"{noun}(?:#|[Nn]o\. ?)?\d+")


def _names_in(question: str) -> list[Thing]:
    words = question.split()
    if sum(word[0].isupper() for word in words) > max(3, 0.7 * len(words)):  # Typed as a headline.
        return []
    names = []
    for match in _NAME.finditer(question):
        before, possessive = question[: match.start()], _POSSESSIVE.match(question, match.end())
        parts = match[0].split()
        if _SENTENCE_START.search(before) and not (possessive and len(parts) == 1):
            parts = parts[1:]
        # Capitals alone are as often a short form of ordinary words, which a document may spell out.
        parts = [part for part in parts if not is_function_word(part) and (possessive or not part.isupper())]
        if parts and (possessive or not _CIRCUMSTANCE.search(before)):
            names.append(Thing(" ".join(parts), tuple(parts)))
    return names
