import subprocess
import sys

import numpy as np
import pytest
from django.conf import settings

from foundation.inference import graph, store
from foundation.inference.runtime import embed_passages, embed_query, local_model
from foundation.inference.spec import GPU_GRAPH_FILE, Role
from foundation.inference.store import ModelUnavailable, compiled_folder, is_compiled

# The default embedder's first layer, with another pooling and with prefixes. It prints the original's vectors.
SAVE_A_MODEL = """
import sys
from sentence_transformers import SentenceTransformer

model = SentenceTransformer(sys.argv[1], config_kwargs={"num_hidden_layers": 1}, device="cpu")
model[1] = type(model[1])(384, "cls")
model.prompts = {"query": "Looking for boats: ", "document": "A note on taxes: "}
model.save(sys.argv[2])
print(*model.encode_query("warranty"), *model.encode_document("warranty"))
"""


@pytest.mark.filterwarnings("ignore:Specified provider")
def test_a_model_in_a_folder_keeps_its_pooling_and_prefixes_and_needs_no_gpu(tmp_path, caplog):
    folder, original = str(tmp_path / "own"), settings.EMBEDDER
    printed = subprocess.check_output([sys.executable, "-c", SAVE_A_MODEL, original, folder], text=True)
    query, passage = np.array(printed.split(), float).reshape(2, -1)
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
        assert model.device == "CPU" and "runs on the CPU" in caplog.text

        for_gpu = compiled_folder(Role.EMBEDDER, folder) / GPU_GRAPH_FILE
        patch.setattr(model, "_graph", graph.Graph(for_gpu, model.spec.max_tokens))
        assert embed_query(folder, "warranty") @ query > 0.999


def test_a_text_that_is_too_long_for_the_model_is_not_cut():
    opening = "The committee met and approved the minutes. " * 60
    plain, pumps = embed_passages(settings.EMBEDDER, [opening, opening + "Water pumps leak. " * 60])
    query = embed_query(settings.EMBEDDER, "leaking pumps")
    assert pumps @ query > plain @ query + 0.1


def test_a_folder_that_holds_no_model_is_named_with_the_remedy(tmp_path, settings):
    settings.MODEL_DIR = tmp_path / "compiled"
    (tmp_path / "empty").mkdir()
    with pytest.raises(ModelUnavailable, match="Check its name"):
        compiled_folder(Role.EMBEDDER, str(tmp_path / "empty"))
    assert not is_compiled(Role.EMBEDDER, str(tmp_path / "empty"))


def test_a_model_that_was_compiled_with_vnni_is_not_used_without_it(tmp_path, settings, monkeypatch):
    settings.MODEL_DIR = tmp_path / "compiled"
    monkeypatch.setattr(store.platform, "machine", lambda: "x86_64")
    monkeypatch.setattr(store, "CPU_INFO", tmp_path / "cpuinfo")
    monkeypatch.setattr(store, "_int8_features", store._int8_features.__wrapped__)
    monkeypatch.setattr(store, "_compile", lambda role, name, folder: folder.mkdir())
    store.CPU_INFO.write_text("flags : sse2 avx2 avx512bw avx512_vnni")
    compiled_folder(Role.EMBEDDER, "some/model")
    store.CPU_INFO.write_text("flags : sse2 avx512_vnni avx2 avx512bw hypervisor")
    assert is_compiled(Role.EMBEDDER, "some/model")
    store.CPU_INFO.write_text("flags : sse2 avx2 avx512bw")
    assert not is_compiled(Role.EMBEDDER, "some/model")
