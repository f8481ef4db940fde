"""What the start and the doctor ask about these servers."""

from foundation.llm.server import current_server
from foundation.remote_models import embedding, endpoints, reranking
from foundation.remote_models.endpoints import Endpoint
from foundation.remote_models.permission import QUESTION_SECONDS


def configured() -> list[Endpoint]:
    return list(filter(None, [endpoints.embedder(), endpoints.reranker()]))


def needs_masking() -> bool:
    """Whether the LLM or one of these is on a server that may not see personal data."""
    llm = current_server()
    return bool(llm.model and not llm.trusted) or not all(endpoint.trusted for endpoint in configured())


def try_out(endpoint: Endpoint) -> None:
    """With words of Footnote's own, which need no permission."""
    if endpoint == endpoints.embedder():
        embedding.embed(endpoint, ["Ready?"], QUESTION_SECONDS)
    else:
        reranking.rerank(endpoint, "Ready?", ["Ready."], QUESTION_SECONDS)
