from typing import Any

from django.db import migrations, models
from django.db.models.functions import Cast

import foundation.secrets


def encrypt(apps: Any, schema_editor: Any) -> None:
    sources = apps.get_model("sources", "Source").objects
    for key, secret in sources.exclude(secret="").values_list("id", Cast("secret", models.TextField())):
        sources.filter(id=key).update(secret=secret)


class Migration(migrations.Migration):
    dependencies = [("sources", "0001_initial")]

    operations = [
        migrations.AlterField("source", "secret", foundation.secrets.EncryptedField(blank=True)),
        migrations.RunPython(encrypt),
    ]
