import math

from django.conf import settings
from django.db import connection

from accounts.models import ApiKey
from foundation.errors import FootnoteError

# A count is not worth a wait for the disk, and the setting lasts only for this statement's transaction.
_COUNT = """
    INSERT INTO rates_ratelimit AS rate (key_id, calls) VALUES (%s, 1)
    ON CONFLICT (key_id) DO UPDATE SET
        calls = CASE WHEN rate.minute_began_at > excluded.minute_began_at - interval '1 minute'
            THEN rate.calls + 1 ELSE 1 END,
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


def count_call(key: ApiKey) -> None:
    """A key's minute begins with its first call after the last one has ended."""
    with connection.cursor() as cursor:
        cursor.execute(_COUNT, [key.id])
        calls, own_limit, seconds_gone, _ = cursor.fetchone()
    limit = own_limit or settings.RATE_LIMIT
    if calls > limit:
        raise RateLimited(limit, retry_after=max(math.ceil(60 - seconds_gone), 1))
