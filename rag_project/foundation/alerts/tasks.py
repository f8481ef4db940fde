from rag_project.foundation.alerts import delivery
from rag_project.foundation.alerts.models import Alert
from rag_project.foundation.workers import job


@job()
def mail_alert(alert_id: int) -> None:
    for alert in Alert.objects.filter(id=alert_id):
        delivery.mail(alert)


@job()
def post_alert(alert_id: int) -> None:
    for alert in Alert.objects.filter(id=alert_id):
        delivery.post(alert)
