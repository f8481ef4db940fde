import sys
import weakref

import psutil
import pytest
from django.conf import settings

from foundation.inference import idling
from foundation.inference.runtime import embed_passages, local_model, relevance
from foundation.inference.spec import WEIGHTS_FILE, Role
from foundation.inference.store import compiled_folder

FERRY = "The ferry leaves at noon."


def test_an_unloaded_model_is_freed_and_comes_back_when_needed():
    [before] = embed_passages(settings.EMBEDDER, [FERRY])
    model = weakref.ref(local_model(Role.EMBEDDER, settings.EMBEDDER))
    idling.unload()
    assert model() is None
    assert embed_passages(settings.EMBEDDER, [FERRY])[0] @ before > 0.999


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux lists what a process has mapped.")
def test_weights_run_from_their_file_and_are_given_back_while_the_model_stays():
    weights = str((compiled_folder(Role.RERANKER, settings.PLACE_RERANKER) / WEIGHTS_FILE).resolve())

    def megabytes():
        return sum(area.rss for area in psutil.Process().memory_maps() if area.path == weights) / 1e6

    def score():
        return relevance(settings.PLACE_RERANKER, "When does the ferry leave?", [FERRY])

    before, model = score(), local_model(Role.RERANKER, settings.PLACE_RERANKER)
    idling.shrink()
    assert megabytes() == 0
    assert score() == before
    assert megabytes() > 80  # Its layers have 85 million weights, so no copy of them was used.
    assert local_model(Role.RERANKER, settings.PLACE_RERANKER) is model
