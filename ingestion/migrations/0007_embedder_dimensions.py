from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("ingestion", "0006_unfinished_versions")]

    operations = [migrations.AddField("embedder", "dimensions", models.PositiveIntegerField(null=True))]
