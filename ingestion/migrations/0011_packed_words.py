from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("ingestion", "0010_reader_versions")]
    operations = [migrations.AddField("storedblock", "is_packed", models.BooleanField(db_default=False))]
