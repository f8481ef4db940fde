"""The compiled models give what sentence-transformers gives."""

import json
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from django.conf import settings

from foundation.inference import graph, store
from foundation.inference.runtime import embed_passages, embed_query, local_model, relevance, unit
from foundation.inference.spec import GPU_GRAPH_FILE, Role
from foundation.inference.store import compiled_folder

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

# The embedder's first layers, with heads of an odd width, another pooling and prefixes, saved in a folder.
shape = {"num_hidden_layers": 2, "num_attention_heads": 32}
own = SentenceTransformer(embedder, config_kwargs=shape, device="cpu")
own[1] = type(own[1])(384, "cls")
own.prompts = {"query": "Looking for boats: ", "document": "A note on taxes: "}
own.save(sys.argv[1])
of_own = own.encode_query("warranty"), own.encode_document("warranty")

results = dict(logits=logits, vectors=vectors, of_places=of_places, of_own=of_own)
print(json.dumps(results, default=lambda array: array.tolist()))
"""


def text_of(window, sequence):
    offsets = [span for span, own in zip(window.offsets, window.sequence_ids, strict=True) if own == sequence]
    return LONG_TEXT[offsets[0][0] : offsets[-1][1]]


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    reranked = local_model(Role.RERANKER, settings.RERANKER).windows(LONG_TEXT, QUESTION)
    embedded = local_model(Role.EMBEDDER, settings.EMBEDDER).windows(LONG_TEXT)
    texts = [text_of(window, 1) for window in reranked], [text_of(window, 0) for window in embedded]
    given = [settings.RERANKER, settings.EMBEDDER, settings.PLACE_RERANKER, QUESTION, *texts, PLACES]
    folder = str(tmp_path_factory.mktemp("model") / "own")
    command = [sys.executable, "-c", RUN_THE_ORIGINALS, folder]
    printed = subprocess.check_output(command, input=json.dumps(given), text=True, timeout=180)
    return SimpleNamespace(reranked=reranked, embedded=embedded, folder=folder, **json.loads(printed))


def test_every_window_of_a_long_text_is_scored_and_embedded_as_by_the_original(originals):
    reranker, reranked, embedded = (
        local_model(Role.RERANKER, settings.RERANKER),
        originals.reranked,
        originals.embedded,
    )
    (*logits, short, middling, long), vectors, of_places = (
        originals.logits,
        originals.vectors,
        originals.of_places,
    )
    assert len(reranked) > 2 and len(embedded) > 2
    assert [float(output[-1]) for output in reranker.run(reranked)] == pytest.approx(logits, abs=1)
    assert relevance(settings.RERANKER, QUESTION, [LONG_TEXT]) == pytest.approx([logits[-1]], abs=1)
    assert relevance(settings.RERANKER, QUESTION, PLACES) == pytest.approx([short, middling, long], abs=0.5)
    assert relevance(settings.PLACE_RERANKER, QUESTION, PLACES) == pytest.approx(of_places, abs=0.3)
    assert logits[-1] > 0 > logits[0]
    outputs = local_model(Role.EMBEDDER, settings.EMBEDDER).run(embedded)
    assert min(unit(output) @ vector for output, vector in zip(outputs, vectors, strict=True)) > 0.98
    mean = np.average(vectors, axis=0, weights=[len(window) for window in embedded])
    assert embed_passages(settings.EMBEDDER, [LONG_TEXT])[0] @ mean / np.linalg.norm(mean) > 0.98


@pytest.mark.filterwarnings("ignore:Specified provider")
def test_a_model_in_a_folder_keeps_its_pooling_and_prefixes_and_needs_no_gpu(originals, tmp_path, caplog):
    folder, (query, passage) = originals.folder, np.array(originals.of_own)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(settings, "MODEL_DIR", tmp_path / "compiled")
        # As if the runtime for GPUs were installed, on a machine that has none.
        patch.setenv("CUDA_VISIBLE_DEVICES", "")
        patch.setattr(graph, "can_use_gpu", lambda: True)
        patch.setattr(store, "can_use_gpu", lambda: True)
        assert embed_query(folder, "warranty") @ query > 0.98
        assert embed_passages(folder, ["warranty"])[0] @ passage > 0.98
        model = local_model(Role.EMBEDDER, folder)
        assert model.spec.query_prefix == "Looking for boats: "
        assert model.graph.device == "CPU" and "runs on the CPU" in caplog.text

        for_gpu = compiled_folder(Role.EMBEDDER, folder) / GPU_GRAPH_FILE
        patch.setattr(model, "graph", graph.Graph(for_gpu, model.spec.max_tokens))
        assert embed_query(folder, "warranty") @ query > 0.999
