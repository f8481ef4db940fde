"""The compiled models give what sentence-transformers gives, on every window of a long text."""

import json
import subprocess
import sys

import numpy as np
import pytest
from django.conf import settings

from foundation.inference.runtime import embed_passages, local_model, relevance
from foundation.inference.spec import Role

QUESTION = "How often must the intake filter be replaced?"
FILLER = "The committee met on a rainy day and approved the minutes of its last meeting. "
LONG_TEXT = FILLER * 70 + "Replace the intake filter every 500 operating hours. " + FILLER * 2
# Past 128 tokens DeBERTa counts distances more coarsely, and past 256 products are summed in parts.
PLACES = [FILLER, LONG_TEXT[-220:], LONG_TEXT[-1500:]]

# In a process of its own, so that torch's memory and threads stay out of the other tests.
RUN_THE_ORIGINALS = """
import json, sys, torch
from sentence_transformers import CrossEncoder, SentenceTransformer

reranker, embedder, place_reranker, question, to_rerank, to_embed, places = json.load(sys.stdin)
pairs = [(question, text) for text in to_rerank + places]
logits = CrossEncoder(reranker, device="cpu").predict(pairs, activation_fn=torch.nn.Identity())
vectors = SentenceTransformer(embedder, device="cpu").encode(to_embed, normalize_embeddings=True)
judge = CrossEncoder(place_reranker, device="cpu", model_kwargs={"dtype": torch.float32})
of_places = judge.predict([(question, text) for text in places], batch_size=1, activation_fn=torch.nn.Identity())
print(json.dumps([logits.tolist(), vectors.tolist(), of_places.tolist()]))
"""


def text_of(window, sequence):
    offsets = [span for span, own in zip(window.offsets, window.sequence_ids, strict=True) if own == sequence]
    return LONG_TEXT[offsets[0][0] : offsets[-1][1]]


def test_every_window_of_a_long_text_is_scored_and_embedded_as_by_the_original():
    reranker = local_model(Role.RERANKER, settings.RERANKER)
    reranked = reranker.windows(LONG_TEXT, QUESTION)
    embedded = local_model(Role.EMBEDDER, settings.EMBEDDER).windows(LONG_TEXT)
    assert len(reranked) > 2 and len(embedded) > 2
    texts = [text_of(window, 1) for window in reranked], [text_of(window, 0) for window in embedded]
    given = json.dumps(
        [settings.RERANKER, settings.EMBEDDER, settings.PLACE_RERANKER, QUESTION, *texts, PLACES]
    )
    command = [sys.executable, "-c", RUN_THE_ORIGINALS]
    printed = subprocess.check_output(command, input=given, text=True, timeout=180)
    (*logits, short, middling, long), vectors, of_places = json.loads(printed)

    assert [float(output[-1]) for output in reranker.run(reranked)] == pytest.approx(logits, abs=1)
    assert relevance(settings.RERANKER, QUESTION, [LONG_TEXT]) == pytest.approx([logits[-1]], abs=1)
    assert relevance(settings.RERANKER, QUESTION, PLACES) == pytest.approx([short, middling, long], abs=0.5)
    assert relevance(settings.PLACE_RERANKER, QUESTION, PLACES) == pytest.approx(of_places, abs=0.3)
    assert logits[-1] > 0 > logits[0]
    mean = np.average(vectors, axis=0, weights=[len(window) for window in embedded])
    assert embed_passages(settings.EMBEDDER, [LONG_TEXT])[0] @ mean / np.linalg.norm(mean) > 0.98
