from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("answers", "0006_end_users")]

    operations = [
        migrations.AddField(model_name="storedclaim", name="table", field=models.JSONField(null=True))
    ]
