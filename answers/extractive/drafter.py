"""Chooses the sentence that answers, or declines."""

import numpy as np
from django.conf import settings

from answers.claims import Claim, Quote
from ingestion.blocks import Kind
from ingestion.sentences import Span, sentence_spans
from rag_project.foundation.inference.runtime import local_model, relevance
from rag_project.foundation.inference.spec import Role
from retrieval.passages import Passage
from retrieval.search import Results


def draft(question: str, results: Results) -> list[Claim]:
    """No claim means NOT FOUND."""
    passages = [p for p in results.passages[:2] if (p.relevance or 0) > -2 and _sentences(p)]
    if not passages:
        return []
    if passages[0].language not in ("", "en"):
        best, spans = passages[0], _sentences(passages[0])
        scores = relevance(settings.MULTILINGUAL_RERANKER, question, [best.text[a:b] for a, b in spans])
        return [_claim(best, spans[int(np.argmax(scores))])]
    model = local_model(Role.READER, settings.READER)
    windows = [model.windows(passage.text, question)[0] for passage in passages]
    found = []
    for passage, window, logits in zip(passages, windows, model.run(windows), strict=True):
        for start, end in _sentences(passage):
            tokens = [
                index
                for index, (a, b) in enumerate(window.offsets)
                if window.sequence_ids[index] == 1 and start <= a < b <= end
            ]
            if tokens:
                first = max(tokens, key=lambda index: logits[index, 0])
                last = max(tokens[tokens.index(first) :], key=lambda index: logits[index, 1])
                margin = logits[first, 0] + logits[last, 1] - logits[0].sum()
                marked = passage.text[window.offsets[first][0] : window.offsets[last][1]]
                found.append((margin, _claim(passage, (start, end), marked)))
    return [claim for margin, claim in sorted(found, key=lambda pair: -pair[0])[:1] if margin > 0]


def _sentences(passage: Passage) -> list[Span]:
    return [
        (part.start + start, part.start + end)
        for part in passage.parts
        if part.kind not in (Kind.TABLE, Kind.HEADING)
        for start, end in sentence_spans(passage.text[part.start : part.end])
    ]


def _claim(passage: Passage, span: Span, marked: str = "") -> Claim:
    text = passage.text[slice(*span)]
    return Claim(text, (Quote(passage.chunk_id, text, span[0]),), marked.strip())
