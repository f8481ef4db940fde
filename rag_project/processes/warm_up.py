"""The models and dictionaries that questions need. The multilingual ones follow when a document calls for them."""

from django.conf import settings

from foundation.inference.needed import first_models
from foundation.inference.runtime import local_model
from foundation.inference.spec import Role
from foundation.llm.server import current_server
from foundation.privacy import detection
from foundation.remote_models.checks import needs_masking
from ingestion.text.language import detect_language
from retrieval.question import typos


def load_models() -> None:
    for role, name in first_models():
        local_model(role, name)
    detect_language("")
    typos.load_dictionaries()
    if current_server().model:
        local_model(Role.JUDGE, settings.JUDGE)
    if needs_masking():
        detection.prepare()
