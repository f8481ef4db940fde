"""What every response of the portal has in common."""

import io

from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.cache import patch_cache_control
from django.utils.deprecation import MiddlewareMixin
from whitenoise.middleware import WhiteNoiseMiddleware
from whitenoise.responders import StaticFile

from foundation.errors import InternalError
from foundation.outages import explained

_HEADINGS = {403: "You can’t do that here", 404: "Nothing here"}


class StaticFiles(WhiteNoiseMiddleware):
    """WhiteNoise streams a file synchronously, which Django warns of under ASGI. These files are small."""

    def serve(self, static_file: StaticFile, request: HttpRequest) -> HttpResponse:
        found = static_file.get_response(request.method, request.META)
        with found.file or io.BytesIO() as file:
            return HttpResponse(file.read(), status=found.status, headers=dict(found.headers))


class PrivateResponses(MiddlewareMixin):
    """Static files are served before this, so all that passes here is somebody's own."""

    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        patch_cache_control(response, private=True, no_store=True)
        response["Cross-Origin-Resource-Policy"] = "same-origin"
        return response


class HelpfulErrors(MiddlewareMixin):
    # As the innermost, it makes all the others run in one thread. Each would otherwise switch threads twice.
    async_capable = False

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error := explained(error), InternalError):
            return None  # Django logs it, and shows its page for faults.
        template = "error_message.html" if "HX-Request" in request.headers else "error.html"
        context = {"heading": _HEADINGS.get(error.status), "message": error.message}
        page = render_to_string(template, context, request)
        return HttpResponse(page, status=error.status, headers=error.headers)

    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        """A script would follow the redirect, and take the sign-in page for the fragment that it asked for."""
        if "HX-Request" in request.headers and response.get("Location", "").startswith(reverse("sign_in")):
            sign_in = redirect_to_login(request.headers.get("HX-Current-URL", "/"))
            response = render(request, "error_message.html", {"message": "Sign in again."}, status=401)
            response["HX-Redirect"] = sign_in.url
        return response
