"""Notices a claim that turns its source around: a "not" added or dropped, or a word swapped for its opposite."""

import re

from answers.gate.words import content_terms

_NEGATORS = {
    "en": r"\b(?:not(?! only)|no(?!\. ?\d)|never|none|neither|(?:^|(?<=, ))nor|nobody|nothing|cannot"
    r"|prohibit\w*|forbid\w*|banned|exclud(?:e|es|ed))\b|n['’]t\b",
    "de": r"\b(?:nicht(?! nur)|kein\w*|nie|niemals|weder|verboten|untersagt)\b",
    "es": r"\b(?:no|nunca|jamás|ning[uú]n\w*|ni|prohibid\w+)\b",
    "fr": r"\b(?:ne|jamais|aucune?|interdite?s?)\b|\bn['’]",
    "it": r"\b(?:non|mai|nessun\w*|vietat\w)\b",
    "nl": r"\b(?:niet|geen|nooit|verboden)\b",
    "pt": r"\b(?:não|nunca|nenhum\w*|proibid\w+)\b",
    "ru": r"\b(?:не|нет|нельзя|никогда|запрещ\w+)\b",
    "ar": r"\b[وف]?(?:لا|لم|لن|ليس|ليست|غير)\b",
    "zh": r"[不没未无勿禁]",
    "ja": r"ない|ません|禁止",
}
_CLAUSE_END = re.compile(
    r"[;:()，；。]|, (?:and|or|so)\b|\b(?:but|however|although|though|while|whereas|unless|except|because"
    r"|if|which|who|where|aber|sondern|pero|sino|mais)\b"
    r"|\band (?=(?:\w+ ){0,2}(?:not|no|never|cannot|\w+n['’]t)\b)|,(?= not\b)",
    re.IGNORECASE,
)
_VERDICT = re.compile(r"^\W*(?:yes|no|sí|ja|nein|oui|non)\s*[,.:;–—-]", re.IGNORECASE)
# "No more than 5" negates nothing: it is one way to write a limit.
_LIMITS = {
    r"(?:no|not|never|cannot|n['’]t) (?:\w+ ){0,2}(?:exceed\w*|(?:more|greater|longer|higher) than)": "maximum",
    "up to|at most": "maximum",
    r"(?:no|not|never|cannot|n['’]t) (?:\w+ ){0,2}(?:less|fewer|shorter|lower) than|at least": "minimum",
    r"(?:no|not) later than": "before",
}
FALLING = r"decreas\w+|declin\w+|fell|fall(?:s|en|ing)?|drop(?:s|ped)?|shr[aiu]nk|reduc\w+|lower|down"
_OPPOSITES = [
    (re.compile(rf"\b(?:{one})\b"), re.compile(rf"\b(?:{other})\b"))
    for one, other in (
        (r"increas\w+|rose|ris(?:e|es|en|ing)|grew|grow(?:s|n|th)?|higher|up", FALLING),
        (
            r"minimum|(?:more|greater|higher|longer) than|exceed\w*|above",
            r"maximum|(?:less|fewer|lower|shorter) than|below",
        ),
        ("before|prior to|earlier", "after|later"),
        ("strong(?:er|est)?", "weak(?:er|est)?"),
        ("larger|largest|bigger|biggest", "smaller|smallest"),
        ("with", "without"),
        ("mandatory|required|compulsory|must", "optional|voluntary"),
        ("profits?|gains?", "loss|losses"),
    )
]
_NEGATING_PREFIXES = ("un", "in", "im", "il", "ir", "dis", "non", "non-")
_WORD = re.compile(r"[a-z-]{5,}")


class _Clause:
    def __init__(self, text: str, language: str) -> None:
        self.language, self.terms = language, content_terms(text, language)
        self.text = _with_plain_limits(text)
        self.negations = len(re.findall(_NEGATORS[language], self.text))


def is_negated(text: str, language: str) -> bool:
    return language in _NEGATORS and bool(_Clause(text, language).negations)


def contradicts(claim: str, language: str, sentences: list[str], source_language: str) -> bool:
    """Each clause of the claim is held against the clauses of the source that are most like it."""
    if not {language, source_language} <= _NEGATORS.keys():
        return False
    sources = [clause for text in sentences for clause in _clauses(text, source_language)]
    for clause in _clauses(_VERDICT.sub("", claim), language):
        likeness = {source: _likeness(clause, source) for source in sources}
        closest = [source for source in sources if likeness[source] == max(likeness.values())]
        if clause.terms and closest and all(_differ(clause, source) for source in closest):
            return True
    return False


def has_opposites(one: str, other: str) -> bool:
    """Whether two English texts stand on either side of a pair, such as rose and fell, or safe and unsafe."""
    one, other = _with_plain_limits(one), _with_plain_limits(other)
    return _has_prefixed(one, other) or _has_prefixed(other, one) or _opposed(one, other)


def _clauses(text: str, language: str) -> list[_Clause]:
    return [_Clause(clause, language) for clause in _CLAUSE_END.split(text) if any(map(str.isalnum, clause))]


def _likeness(clause: _Clause, source: _Clause) -> int:
    return len(clause.terms & source.terms) if clause.language == source.language else 0


def _differ(clause: _Clause, source: _Clause) -> bool:
    flipped = bool(clause.negations) != bool(source.negations)
    if not clause.language == source.language == "en":
        return flipped
    if clause.terms == source.terms:
        flipped = clause.negations != source.negations
    prefixed = _has_prefixed(clause.text, source.text) or _has_prefixed(source.text, clause.text)
    return flipped != prefixed or _opposed(clause.text, source.text)


def _with_plain_limits(text: str) -> str:
    text = text.lower()
    for pattern, word in _LIMITS.items():
        text = re.sub(rf"(?:\b|(?=n['’]t))(?:{pattern})\b", f" {word}", text)
    return text


def _has_prefixed(one: str, other: str) -> bool:
    """Whether one says "unsafe" where the other says "safe"."""
    ours, theirs = set(_WORD.findall(one)), set(re.findall(r"[a-z-]{4,}", other))
    return any(prefix + word in ours - theirs for word in theirs - ours for prefix in _NEGATING_PREFIXES)


def _opposed(one: str, other: str) -> bool:
    sides = [[bool(side.search(text)) for text in (one, other) for side in pair] for pair in _OPPOSITES]
    return [True, False, False, True] in sides or [False, True, True, False] in sides
