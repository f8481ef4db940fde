import django.contrib.postgres.fields
import django.core.validators
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("sources", "0002_encrypted_secrets"),
    ]

    operations = [
        migrations.AddField(
            model_name="source",
            name="spaces",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.CharField(
                    max_length=255,
                    validators=[
                        django.core.validators.RegexValidator(
                            "^~?[\\w.@:+-]+\\Z", "Give a space’s key, and not its name."
                        )
                    ],
                ),
                blank=True,
                default=list,
                help_text="Their keys, such as HR,ENG. A space’s key follows /spaces/ or /display/ in its address.",
                size=None,
            ),
        ),
        migrations.AlterField(
            model_name="source",
            name="kind",
            field=models.CharField(
                choices=[
                    ("folder", "Folder on the server"),
                    ("page", "Web page"),
                    ("site", "Web site"),
                    ("sitemap", "Sitemap"),
                    ("s3", "S3 prefix"),
                    ("rclone", "Drive (Google Drive, SharePoint, Dropbox, SFTP and others)"),
                    ("confluence", "Confluence"),
                ],
                max_length=10,
            ),
        ),
        migrations.AlterField(
            model_name="source",
            name="location",
            field=models.CharField(
                help_text="Such as /srv/documents, https://example.com/help/, s3://bucket/prefix or remote:folder.",
                max_length=2000,
            ),
        ),
    ]
