import pytest

from retrieval.lookup import passages_of


@pytest.fixture
def sheet(add):
    """`sheet(name, *lines)` uploads a file and gives its passages, as if a search had found them."""

    def upload(name, *lines):
        content = lines[0] if isinstance(lines[0], bytes) else "\n".join(lines)
        return passages_of(add(name, content).chunk_set_id)

    return upload
