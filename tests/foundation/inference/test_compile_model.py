import pytest
from django.conf import settings

from foundation.inference import store
from foundation.inference.runtime import embed_passages, embed_query
from foundation.inference.spec import Role
from foundation.inference.store import ModelUnavailable, compiled_folder, is_compiled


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
    monkeypatch.setattr(store, "_cpu_features", store._cpu_features.__wrapped__)
    monkeypatch.setattr(store, "_compile", lambda role, name, folder: folder.mkdir())
    store.CPU_INFO.write_text("flags : sse2 avx2 avx512bw avx512_vnni")
    compiled_folder(Role.EMBEDDER, "some/model")
    store.CPU_INFO.write_text("flags : sse2 avx512_vnni avx2 avx512bw hypervisor")
    assert is_compiled(Role.EMBEDDER, "some/model")
    store.CPU_INFO.write_text("flags : sse2 avx2 avx512bw")
    assert not is_compiled(Role.EMBEDDER, "some/model")
