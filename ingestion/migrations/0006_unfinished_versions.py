from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("ingestion", "0005_postings_across_collections")]

    operations = [
        migrations.AddIndex(
            "version",
            models.Index(
                fields=["uploaded_by", "created_at"],
                condition=models.Q(status__in=["queued", "reading", "searchable"]),
                name="unfinished_versions",
            ),
        ),
    ]
