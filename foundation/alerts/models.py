from django.db import models


class Alert(models.Model):
    """A row stands for as long as its cause does."""

    key = models.TextField(unique=True)
    message = models.TextField()
    url = models.TextField(blank=True)  # The path of the page that deals with it.
    raised_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-raised_at"]

    def __str__(self) -> str:
        return self.message
