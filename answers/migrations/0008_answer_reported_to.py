from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("answers", "0007_claim_table")]

    operations = [
        migrations.AddField(model_name="answer", name="reported_to", field=models.UUIDField(null=True))
    ]
