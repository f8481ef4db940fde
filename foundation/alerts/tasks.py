from foundation.alerts import delivery
from foundation.alerts.models import Alert
from foundation.jobs.declaring import job


@job("rag_project.foundation.alerts.tasks.mail_alert")
def mail_alert(alert_id: int) -> None:
    for alert in Alert.objects.filter(id=alert_id):
        delivery.mail(alert)


@job("rag_project.foundation.alerts.tasks.post_alert")
def post_alert(alert_id: int) -> None:
    for alert in Alert.objects.filter(id=alert_id):
        delivery.post(alert)
