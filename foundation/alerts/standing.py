"""Records an alert, and queues its delivery if it is new."""

from django.conf import settings
from django.db import transaction

from foundation.alerts import tasks
from foundation.alerts.models import Alert
from foundation.api import storable
from foundation.jobs import UPKEEP


@transaction.atomic
def stand(key: str, message: str, url: str) -> None:
    alert, is_new = Alert.objects.update_or_create(
        key=key, defaults={"message": storable(message), "url": url}
    )
    # A job each, so that trying one again does not repeat the other.
    channels = {tasks.mail_alert: settings.MAIL_URL, tasks.post_alert: settings.ALERT_WEBHOOK_URL}
    for task, address in channels.items():
        if is_new and address:
            task.configure(queue=UPKEEP).defer(alert_id=alert.id)
