"""Limits on guessing passwords. They are counted in the database, so they hold across processes."""

import datetime
import ipaddress
import math

from django.http import HttpRequest
from django.utils import timezone
from django.utils.crypto import salted_hmac

from accounts.models import Attempt
from foundation.errors import FootnoteError

WINDOW = datetime.timedelta(minutes=15)
# The tight limit is on the pair, so that someone elsewhere cannot lock a person out with a few guesses.
MOST_FOR_NAME_FROM_ADDRESS, MOST_FOR_NAME, MOST_FROM_ADDRESS = 5, 30, 100


class TooManyAttempts(FootnoteError):
    code = "too_many_attempts"
    status = 429


def count_attempt(request: HttpRequest, name: str) -> None:
    """Call before checking the password: attempts made at the same moment then see each other."""
    now = timezone.now()
    Attempt.objects.filter(at__lte=now - WINDOW).delete()
    attempt = Attempt.objects.create(name=_hashed(name), address=_hashed(_network(request)), at=now)
    others = Attempt.objects.exclude(id=attempt.id).order_by("-at")
    limits = [
        (others.filter(name=attempt.name, address=attempt.address), MOST_FOR_NAME_FROM_ADDRESS),
        (others.filter(name=attempt.name), MOST_FOR_NAME),
        (others.filter(address=attempt.address), MOST_FROM_ADDRESS),
    ]
    if blocking := [earlier.at for alike, most in limits for earlier in alike[most - 1 : most]]:
        attempt.delete()  # Knocking does not lengthen the wait.
        minutes = math.ceil((max(blocking) + WINDOW - now).total_seconds() / 60)
        raise TooManyAttempts(f"Too many attempts. Try again in {minutes} minute{'s' * (minutes != 1)}.")


def forget_attempts(name: str, request: HttpRequest | None = None) -> None:
    """With a request, only those from its address: a person's signing in gives a guesser no fresh start."""
    attempts = Attempt.objects.filter(name=_hashed(name))
    (attempts.filter(address=_hashed(_network(request))) if request else attempts).delete()


def _network(request: HttpRequest) -> str:
    """One IPv6 subscriber has a whole /64."""
    try:
        address = ipaddress.IPv6Address(request.META.get("REMOTE_ADDR", ""))
    except ValueError:
        return request.META.get("REMOTE_ADDR", "")
    return str(address.ipv4_mapped or int(address) >> 64)


def _hashed(text: str) -> str:
    return salted_hmac("attempt", text, algorithm="sha256").hexdigest()
