from typing import Any

from django.db import migrations


def delete_its_permissions(apps: Any, schema_editor: Any) -> None:
    content_types = apps.get_model("contenttypes", "ContentType").objects
    content_types.filter(app_label="ingestion", model="abbreviation").delete()


class Migration(migrations.Migration):
    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
        ("ingestion", "0011_packed_words"),
    ]
    operations = [migrations.DeleteModel("Abbreviation"), migrations.RunPython(delete_its_permissions)]
