from django.contrib.auth.models import User
from django.db import models

from answers.models import Answer


class SlackAccount(models.Model):
    """Whose rights a direct message is answered with. Until its code arrives, it has no `slack_id`."""

    user = models.OneToOneField(User, models.CASCADE, primary_key=True, related_name="+")
    slack_id = models.CharField(max_length=40, unique=True, null=True, blank=True)
    code_digest = models.CharField(max_length=64, blank=True)
    code_made_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Slack account of {self.user}"


class Channel(models.Model):
    """It asks as a user of its own, so opening a collection to it is sharing, and the same rules apply."""

    slack_id = models.CharField(max_length=40, primary_key=True)
    user = models.OneToOneField(User, models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return str(self.user)


class Message(models.Model):
    """One that was addressed to the bot. Slack names a message by its channel and its time, `ts`."""

    channel = models.CharField(max_length=40)
    ts = models.CharField(max_length=30)
    thread_ts = models.CharField(max_length=30)
    answer = models.OneToOneField(Answer, models.CASCADE, null=True, related_name="+")
    received_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["channel", "ts"], name="one_reply_per_slack_message")]
        indexes = [models.Index(fields=["channel", "thread_ts"])]

    def __str__(self) -> str:
        return f"{self.channel} {self.ts}"
