import django.contrib.postgres.fields
import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("ingestion", "0007_embedder_dimensions")]

    operations = [
        migrations.CreateModel(
            name="StoredTable",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "chunk_set", "start", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("start", models.PositiveIntegerField()),
                ("end", models.PositiveIntegerField()),
                (
                    "column_names",
                    django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), size=None),
                ),
                ("data", models.BinaryField()),
                (
                    "chunk_set",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tables",
                        to="ingestion.chunkset",
                    ),
                ),
            ],
        ),
    ]
