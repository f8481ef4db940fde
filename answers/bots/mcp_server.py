"""Hands one Django request to the MCP SDK. Nothing is kept between requests, so any process serves any."""

import asyncio
import json
import logging
from collections.abc import MutableMapping
from typing import Any

import pydantic
from asgiref.sync import sync_to_async
from django.http import HttpResponse
from mcp import MCPError, types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings

from answers.bots.tool_schemas import plain_schema
from answers.bots.tools import INSTRUCTIONS, TOOLS
from foundation.api import ApiRequest, invalid_fields
from foundation.outages import explained

_LISTED = [
    types.Tool(
        name=name,
        description=tool.description,
        input_schema=plain_schema(tool.arguments),
        annotations=types.ToolAnnotations(read_only_hint=True, open_world_hint=False),
    )
    for name, tool in TOOLS.items()
]
_log = logging.getLogger(__name__)


async def respond(request: ApiRequest, body: bytes) -> HttpResponse:
    response, incoming = HttpResponse(), asyncio.Queue[dict[str, Any]]()
    incoming.put_nowait({"type": "http.request", "body": body})

    async def send(message: MutableMapping[str, Any]) -> None:
        response.status_code = message.get("status", response.status_code)
        for name, value in message.get("headers", ()):
            response[name.decode()] = value.decode()
        response.write(message.get("body", b""))

    headers = [(name.lower().encode(), value.encode("latin-1")) for name, value in request.headers.items()]
    scope = {"type": "http", "method": "POST", "path": request.path, "query_string": b"", "headers": headers}
    origins = [f"{scheme}://{request.get_host()}" for scheme in ("http", "https")]
    security = TransportSecuritySettings(
        validate_host=False, allowed_origins=origins
    )  # Django checks the host.
    manager = StreamableHTTPSessionManager(
        _server(request), json_response=True, stateless=True, security_settings=security
    )
    async with manager.run():
        await manager.handle_request(scope, incoming.get, send)
    return response


def _server(request: ApiRequest) -> Server:
    """The SDK's higher-level server would ignore a misspelled argument, and so could widen a search."""

    async def list_tools(context: ServerRequestContext, params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=_LISTED)

    async def call_tool(
        context: ServerRequestContext, params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        if params.name not in TOOLS:
            raise MCPError(types.INVALID_PARAMS, f"There is no such tool. Use one of {', '.join(TOOLS)}.")
        try:
            return _result(await sync_to_async(_run)(request, params.name, params.arguments or {}))
        except Exception as error:
            reason = explained(error)
            if reason is not error:
                _log.exception("The tool %s failed.", params.name)
            return _result({"code": reason.code, "message": reason.message}, is_error=True)

    return Server(
        "footnote", version="1", instructions=INSTRUCTIONS, on_list_tools=list_tools, on_call_tool=call_tool
    )


def _run(request: ApiRequest, name: str, given: dict[str, Any]) -> dict[str, Any]:
    try:
        arguments = TOOLS[name].arguments.model_validate(given)
    except pydantic.ValidationError as error:
        raise invalid_fields((fault["loc"], fault) for fault in error.errors()) from error
    return TOOLS[name].run(request, arguments)


def _result(content: dict[str, Any], is_error: bool = False) -> types.CallToolResult:
    text = types.TextContent(type="text", text=json.dumps(content, ensure_ascii=False))
    return types.CallToolResult(content=[text], structured_content=content, is_error=is_error)
