"""The MCP server's address, behind the REST API's key check and limits."""

from asgiref.sync import async_to_sync
from django.http import HttpResponse
from ninja import Router

from foundation.api import ApiRequest

router = Router(tags=["Bots"])


@router.post("/mcp")
def mcp(request: ApiRequest) -> HttpResponse:
    """The Model Context Protocol over streamable HTTP, without sessions."""
    # The SDK takes a third of a second and 30 MB, which only a server that is used this way should pay.
    from answers.bots.mcp_server import respond

    return async_to_sync(respond)(request, request.body)
