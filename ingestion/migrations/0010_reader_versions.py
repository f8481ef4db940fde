from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("ingestion", "0009_redacted_details_and_trusted_keys")]

    operations = [
        migrations.AddField(
            model_name="version",
            name="format",
            field=models.CharField(blank=True, db_default="", editable=False, max_length=20),
        ),
        migrations.AddField(
            model_name="version",
            name="reader_version",
            field=models.PositiveSmallIntegerField(db_default=0, db_index=True, editable=False),
        ),
    ]
