import math
import threading
from dataclasses import dataclass
from time import monotonic

from django.conf import settings
from django.db import connection

from accounts.models import ApiKey
from foundation.errors import FootnoteError

UNWRITTEN_SHARE = 0.05
LONGEST_UNWRITTEN = 5  # Seconds. A new limit applies after this long.

# A count is not worth a wait for the disk, and the setting lasts only for this statement's transaction.
_COUNT = """
    INSERT INTO rates_ratelimit AS rate (key_id, calls) VALUES (%s, 1)
    ON CONFLICT (key_id) DO UPDATE SET
        calls = CASE WHEN rate.minute_began_at > excluded.minute_began_at - interval '1 minute'
            THEN rate.calls + %s ELSE 1 END,
        minute_began_at = CASE WHEN rate.minute_began_at > excluded.minute_began_at - interval '1 minute'
            THEN rate.minute_began_at ELSE excluded.minute_began_at END
    RETURNING calls, calls_per_minute, extract(epoch FROM clock_timestamp() - minute_began_at),
        set_config('synchronous_commit', 'off', true)
"""


class RateLimited(FootnoteError):
    code = "rate_limited"
    status = 429
    retryable = True

    def __init__(self, limit: int, retry_after: int) -> None:
        super().__init__(
            f"This key may make {limit:,} calls a minute. Try again in {retry_after} s, "
            "or have an administrator raise its rate limit."
        )
        self.retry_after = retry_after


@dataclass
class _Standing:
    """What the database last said of a key. A few more calls are judged by it, and written with the next."""

    limit: int
    is_over: bool
    minute_ends_at: float
    holds_until: float
    spare_calls: int
    unwritten_calls: int = 0


_standings: dict[int, _Standing] = {}
_lock = threading.Lock()


def count_call(key: ApiKey) -> None:
    """A key's minute begins with its first call after the last one has ended."""
    with _lock:
        standing, calls = _standings.get(key.id), 1
        if (
            standing
            and standing.unwritten_calls < standing.spare_calls
            and monotonic() < standing.holds_until
        ):
            standing.unwritten_calls += 1
        elif standing:
            standing, calls = None, 1 + _standings.pop(key.id).unwritten_calls
    standing = standing or _write(key, calls)
    if standing.is_over:
        raise RateLimited(
            standing.limit, retry_after=max(math.ceil(standing.minute_ends_at - monotonic()), 1)
        )


def _write(key: ApiKey, new_calls: int) -> _Standing:
    with connection.cursor() as cursor:
        cursor.execute(_COUNT, [key.id, new_calls])
        calls, own_limit, seconds_gone, _ = cursor.fetchone()
    limit, now = own_limit or settings.RATE_LIMIT, monotonic()
    ends_at = now + 60 - float(seconds_gone)
    # Near its limit a key has every call written, so that all processes refuse the same ones.
    spare_calls = int(min(calls, abs(limit - calls)) * UNWRITTEN_SHARE)
    standing = _Standing(limit, calls > limit, ends_at, min(ends_at, now + LONGEST_UNWRITTEN), spare_calls)
    with _lock:
        _standings.setdefault(key.id, standing)  # Another thread's may have calls to write already.
    return standing
