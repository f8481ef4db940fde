"""The models that every question needs, beside its collection's embedder."""

from django.conf import settings

from foundation.inference.spec import Role


def question_models() -> list[tuple[Role, str]]:
    return [
        (Role.RERANKER, settings.RERANKER),
        (Role.RERANKER, settings.PLACE_RERANKER),
        (Role.EMBEDDER, settings.SENTENCE_EMBEDDER),
        (Role.READER, settings.READER),
        (Role.RESPONDENT, settings.RESPONDENT),
    ]


def first_models() -> list[tuple[Role, str]]:
    """Those that a server starts with."""
    return [(Role.EMBEDDER, settings.EMBEDDER), *question_models()]
