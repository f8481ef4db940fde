"""The sentences of what someone wrote, and the words that carry their subject."""

import re

from ingestion.index.terms import terms_of
from ingestion.text.function_words import FUNCTION_WORDS
from ingestion.text.sentences import sentence_spans

YES_OR_NO = re.compile(r"(?:(?P<yes>yes)|no)(?:\s*[,.;:!—–]+\s*|\Z)", re.IGNORECASE)


def sentences_of(text: str) -> list[str]:
    """Of a writer's paragraph. A bare "Yes." cannot be checked, so it joins the sentence after it."""
    if (reply := YES_OR_NO.match(text)) and "." in reply[0] and text[reply.end() :]:
        text = f"{reply[0].rstrip('. ')}: {text[reply.end() :]}"
    return [text[start:end] for start, end in sentence_spans(text)]


def subject_terms(text: str, language: str) -> set[str]:
    words = (word for word in text.split() if word.casefold().strip('.,;:?!()*"“”') not in FUNCTION_WORDS)
    return set(terms_of(" ".join(words), language))
