"""Which workers are alive."""

import datetime

from django.db.models import QuerySet
from django.db.models.functions import Now
from procrastinate.contrib.django.models import ProcrastinateWorker

HEARTBEAT_SECONDS = 3
STALLED_SECONDS = 20


def live_workers(silent_seconds: float = STALLED_SECONDS) -> QuerySet[ProcrastinateWorker]:
    silence = datetime.timedelta(seconds=silent_seconds)
    return ProcrastinateWorker.objects.filter(last_heartbeat__gt=Now() - silence)
