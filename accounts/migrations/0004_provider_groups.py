import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0003_invitations_and_attempts"),
        ("auth", "0012_alter_user_first_name_max_length"),
    ]

    operations = [
        migrations.CreateModel(
            name="ProviderGroup",
            fields=[
                (
                    "group",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="at_provider",
                        serialize=False,
                        to="auth.group",
                    ),
                ),
                (
                    "claim",
                    models.CharField(
                        help_text="For a group whose name starts with “sso:”. In Entra ID, this is its object ID.",
                        max_length=500,
                        unique=True,
                        verbose_name="ID at the provider",
                    ),
                ),
            ],
            options={
                "verbose_name": "single sign-on",
            },
        ),
    ]
