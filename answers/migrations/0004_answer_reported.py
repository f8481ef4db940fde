from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("answers", "0003_limited_keys"),
    ]

    operations = [
        migrations.AlterModelOptions(
            name="feedback",
            options={"verbose_name_plural": "feedback"},
        ),
        migrations.AddField(
            model_name="answer",
            name="reported",
            field=models.BooleanField(db_default=False, default=False),
        ),
    ]
