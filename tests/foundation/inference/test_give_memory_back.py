import weakref

from django.conf import settings

from foundation.inference.idling import shrink
from foundation.inference.runtime import embed_passages, local_model
from foundation.inference.spec import Role


def test_an_unloaded_model_is_freed_and_comes_back_when_needed():
    [before] = embed_passages(settings.EMBEDDER, ["The ferry leaves at noon."])
    model = weakref.ref(local_model(Role.EMBEDDER, settings.EMBEDDER))
    shrink(unload_models=False)
    assert model()
    shrink(unload_models=True)
    assert model() is None
    assert embed_passages(settings.EMBEDDER, ["The ferry leaves at noon."])[0] @ before > 0.999
