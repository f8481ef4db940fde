"""The OpenAI-compatible API: the REST API's key check and errors, in the form that OpenAI's clients read."""

import json
from typing import Any

from django.http import HttpRequest, HttpResponse
from ninja import NinjaAPI

from answers.bots import chat
from rag_project.api import ApiKeyAuth, api


class ChatApi(NinjaAPI):
    def on_exception(self, request: HttpRequest, exc: Any) -> HttpResponse:
        response = api.on_exception(request, exc)
        response.content = json.dumps(
            chat.error_body(**json.loads(response.content), status=response.status_code)
        )
        return response


chat_api = ChatApi(auth=ApiKeyAuth(), urls_namespace="chat", docs_url=None, openapi_url=None)
chat_api.add_router("", chat.router)
