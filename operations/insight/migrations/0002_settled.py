from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("insight", "0001_initial")]

    operations = [
        migrations.AddField(
            model_name="unanswered",
            name="outcome",
            field=models.CharField(
                blank=True,
                choices=[
                    ("answered", "Answered"),
                    ("dismissed", "Dismissed"),
                    ("passed_over", "Passed Over"),
                ],
                db_default="",
                default="",
                max_length=12,
            ),
        )
    ]
