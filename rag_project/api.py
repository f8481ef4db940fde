"""The REST API: the apps' routes under one key check, with one form for errors."""

import logging
from http import HTTPStatus

from django.contrib.auth.models import User
from django.core.exceptions import DisallowedHost, SuspiciousOperation
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.http.multipartparser import MultiPartParserError
from django.http.request import split_domain_port
from django.utils.deprecation import MiddlewareMixin
from ninja import NinjaAPI, Swagger
from ninja.errors import AuthenticationError, HttpError, ValidationError
from ninja.security import HttpBearer

from accounts.keys import user_with_key
from accounts.rates.counting import count_call
from answers.api import router as answers
from answers.bots.chat import error_body
from answers.bots.mcp_route import router as mcp
from answers.checks.api import router as checks
from answers.conversations.access import act_for
from evaluation.api import router as evaluation
from foundation.api import invalid_fields
from foundation.errors import FootnoteError, InternalError
from foundation.outages import explained
from ingestion.api import router as documents
from operations.api import router as operations
from operations.insight.api import router as insight
from retrieval.api import router as search
from sources.api import router as sources

logger = logging.getLogger(__name__)


class ApiKeyAuth(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        if user := user_with_key(token.strip()):
            count_call(user.key)
            if "X-End-User" in request.headers:
                act_for(
                    user, request.headers["X-End-User"].encode("latin-1").decode(errors="backslashreplace")
                )
        return user


api = NinjaAPI(
    title="Footnote",
    version="1",
    description='Send `Authorization: Bearer KEY`. Every error is `{"code", "message"}`.',
    auth=ApiKeyAuth(),
    docs=Swagger({"validatorUrl": None}),  # The validator is a service on the internet.
)
for router in (documents, search, answers, checks, mcp, sources, evaluation, operations, insight):
    api.add_router("", router)


def error_response(status: int, code: str, message: str) -> JsonResponse:
    return JsonResponse({"code": code, "message": message}, status=status)


class UnknownCalls(MiddlewareMixin):
    """A wrong host, address or method reaches no route, and so none of the handlers below."""

    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        if not request.path.startswith(("/api/", "/v1/")) or "json" in response.get("Content-Type", ""):
            return response
        if not (cause := _why_unknown(request, response)):
            return response
        (code, message), status = cause, response.status_code
        body = (
            error_body(code, message, status)
            if request.path.startswith("/v1/")
            else {"code": code, "message": message}
        )
        headers = {"Allow": response["Allow"]} if "Allow" in response else {}
        return JsonResponse(body, status=status, headers=headers)


def _why_unknown(request: HttpRequest, response: HttpResponseBase) -> tuple[str, str] | None:
    try:
        request.get_host()
    except DisallowedHost:
        name, _ = split_domain_port(request.headers.get("Host", ""))
        return "unknown_host", f"Footnote does not answer to “{name}”. Add that name to RAG_ALLOWED_HOSTS."
    if response.status_code == HTTPStatus.NOT_FOUND:
        return "not_found", "There is no such call or id. See /api/v1/docs."
    if response.status_code == HTTPStatus.METHOD_NOT_ALLOWED:
        return "method_not_allowed", f"This call takes {response['Allow']}."
    return None


@api.exception_handler(FootnoteError)
def _expected(request: HttpRequest, error: FootnoteError) -> HttpResponse:
    response = error_response(error.status, error.code, error.message)
    for name, value in error.headers.items():
        response[name] = value
    return response


@api.exception_handler(AuthenticationError)
def _unauthorized(request: HttpRequest, error: AuthenticationError) -> HttpResponse:
    message = "Send a valid, unexpired key as “Authorization: Bearer KEY”. The portal makes one, at /keys."
    response = error_response(401, "unauthorized", message)
    response["WWW-Authenticate"] = "Bearer"
    return response


@api.exception_handler(ValidationError)
def _invalid(request: HttpRequest, error: ValidationError) -> HttpResponse:
    # A body's location starts with "body" and the name of the view's argument.
    faults = ((fault["loc"][2 if fault["loc"][0] == "body" else 1 :], fault) for fault in error.errors)
    return _expected(request, invalid_fields(faults))


@api.exception_handler(HttpError)
def _malformed(request: HttpRequest, error: HttpError) -> HttpResponse:
    return error_response(
        error.status_code, HTTPStatus(error.status_code).name.lower(), f"{error}. See /api/v1/docs."
    )


@api.exception_handler(Exception)
def _unexpected(request: HttpRequest, error: Exception) -> HttpResponse:
    if isinstance(error, MultiPartParserError | SuspiciousOperation):
        return error_response(400, "bad_request", f"The request is malformed: {error}")
    if isinstance(reason := explained(error), InternalError):
        logger.error("%s %s failed.", request.method, request.path, exc_info=error)
    return _expected(request, reason)
