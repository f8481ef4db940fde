import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("answers", "0006_end_users"),
        ("auth", "0012_alter_user_first_name_max_length"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="SlackAccount",
            fields=[
                (
                    "user",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("slack_id", models.CharField(blank=True, max_length=40, null=True, unique=True)),
                ("code_digest", models.CharField(blank=True, max_length=64)),
                ("code_made_at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="Channel",
            fields=[
                ("slack_id", models.CharField(max_length=40, primary_key=True, serialize=False)),
                (
                    "user",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Message",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("channel", models.CharField(max_length=40)),
                ("ts", models.CharField(max_length=30)),
                ("thread_ts", models.CharField(max_length=30)),
                ("received_at", models.DateTimeField(auto_now_add=True)),
                (
                    "answer",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="answers.answer",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["channel", "thread_ts"], name="slack_bot_m_channel_546a24_idx")
                ],
                "constraints": [
                    models.UniqueConstraint(fields=("channel", "ts"), name="one_reply_per_slack_message")
                ],
            },
        ),
    ]
