from typing import Any

from django.db import migrations, models


def redact_again(apps: Any, schema_editor: Any) -> None:
    """Earlier readings kept personal data in names and details, so viewers wait for new ones."""
    from ingestion.corpus.queueing import queue_readings

    live = apps.get_model("ingestion", "Document").objects.filter(
        collection__redact=True, chunk_set__redacted=True
    )
    if versions := list(live.values_list("version", flat=True)):
        queue_readings(versions)
    apps.get_model("ingestion", "ChunkSet").objects.filter(redacted=True).update(redacted=False)


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0003_invitations_and_attempts"),
        ("ingestion", "0008_stored_tables"),
    ]

    operations = [
        migrations.AddField(
            model_name="chunkset",
            name="names_remain",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="chunkset",
            name="removed_names",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="collection",
            name="trusted_keys",
            field=models.ManyToManyField(editable=False, related_name="+", to="accounts.apikey"),
        ),
        migrations.AddField(
            model_name="document",
            name="unredacted",
            field=models.JSONField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="version",
            name="unredacted_name",
            field=models.CharField(blank=True, editable=False, max_length=255),
        ),
        migrations.AddField(
            model_name="version",
            name="undo",
            field=models.JSONField(editable=False, null=True),
        ),
        migrations.RunPython(redact_again),
    ]
