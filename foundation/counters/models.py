from django.db import models


class Counter(models.Model):
    day = models.DateField()
    name = models.TextField()
    label = models.TextField()
    bucket = models.FloatField()  # The upper bound, in seconds, of the durations that it counts. Otherwise 0.
    value = models.FloatField()

    class Meta:
        default_permissions = ()
        permissions = [("read_metrics", "Can read the Prometheus metrics")]
        constraints = [
            models.UniqueConstraint(fields=["day", "name", "label", "bucket"], name="one_counter_a_day")
        ]

    def __str__(self) -> str:
        return f"{self.name} {self.label} on {self.day}"
