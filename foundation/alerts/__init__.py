"""Tells the administrators that something needs them: by a banner, by e-mail and by a webhook.

Django imports this package before any model can be, so each function imports what it needs.
"""


def raise_alert(key: str, message: str, url: str = "") -> None:
    """Sent once for as long as it stands. The message leaves the server, so it holds no document's text."""
    from foundation.alerts.standing import stand

    stand(key, message, url)


def clear_alert(key: str) -> None:
    from foundation.alerts.models import Alert

    Alert.objects.filter(key=key).delete()
