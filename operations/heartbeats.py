import datetime

from django.utils import timezone
from procrastinate.contrib.django.models import ProcrastinateWorker

from rag_project.foundation.workers import STALLED_SECONDS


def any_worker_is_running(silent_seconds: float = STALLED_SECONDS) -> bool:
    recently = timezone.now() - datetime.timedelta(seconds=silent_seconds)
    return ProcrastinateWorker.objects.filter(last_heartbeat__gt=recently).exists()
