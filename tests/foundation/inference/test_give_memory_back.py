import weakref

from django.conf import settings

from foundation.inference.idling import LARGE, shrink
from foundation.inference.runtime import embed_passages, local_model
from foundation.inference.spec import Role


def test_an_unloaded_model_is_freed_and_comes_back_when_needed():
    [before] = embed_passages(settings.EMBEDDER, ["The ferry leaves at noon."])
    model = weakref.ref(local_model(Role.EMBEDDER, settings.EMBEDDER))
    large = weakref.ref(local_model(Role.RERANKER, settings.PLACE_RERANKER))
    shrink(LARGE)
    assert model() and large() is None
    shrink(0)
    assert model() is None
    assert embed_passages(settings.EMBEDDER, ["The ferry leaves at noon."])[0] @ before > 0.999
