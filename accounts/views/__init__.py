from django.contrib.auth.models import User
from django.http import HttpRequest
from django.utils.crypto import salted_hmac
from django_htmx.middleware import HtmxDetails

REMEMBERED_FORMS = 20


class PortalRequest(HttpRequest):
    """What a view behind `login_required` gets."""

    user: User
    htmx: HtmxDetails


def is_resent(request: HttpRequest) -> bool:
    """Whether the browser sends a form again, as a reload does. Call it once, for a valid form.

    It is for pages that show a secret, and so cannot redirect: that would carry the secret through a cookie or
    the session table. Django's CSRF token is spelled anew for each page, which tells a reload from a new form.
    """
    form = salted_hmac("sent form", request.POST.urlencode(), algorithm="sha256").hexdigest()[:16]
    earlier = request.session.get("sent_forms", [])
    request.session["sent_forms"] = [*earlier, form][-REMEMBERED_FORMS:]
    return form in earlier and "csrfmiddlewaretoken" in request.POST
