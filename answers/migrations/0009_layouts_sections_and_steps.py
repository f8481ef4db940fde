from collections import Counter
from typing import Any

import django.contrib.postgres.fields
from django.db import migrations, models
from django.db.models import OuterRef, Subquery, Value
from django.db.models.functions import Coalesce

REASONS = {
    "QUOTE_TOO_SHORT": "UNRELATED",
    "ANOTHER_SUBJECT": "UNRELATED",
    "MISPLACED_NUMBER": "NUMBER",
    "NEGATION": "CONTRADICTED",
}


def carry_over(apps: Any, schema_editor: Any) -> None:
    Answer, Citation, StoredClaim, StoredPassage = (
        apps.get_model("answers", name) for name in ("Answer", "Citation", "StoredClaim", "StoredPassage")
    )
    StoredClaim.objects.exclude(answer__kind__in=["fact", "tally"]).update(layout="paragraph")
    passages = StoredPassage.objects.filter(chunk_set=OuterRef("chunk_set"), chunk_id=OuterRef("chunk_id"))
    Citation.objects.update(
        section=Coalesce(Subquery(passages.values("section")[:1]), Value(""), output_field=models.TextField())
    )
    for answer in Answer.objects.filter(rejections__has_any_keys=list(REASONS)).only("rejections"):
        counts = Counter[str]()
        for name, count in answer.rejections.items():
            counts[REASONS.get(name, name)] += count
        Answer.objects.filter(id=answer.id).update(rejections=dict(counts))


class Migration(migrations.Migration):
    dependencies = [
        ("answers", "0008_answer_reported_to"),
    ]

    operations = [
        migrations.AddField(
            model_name="answer",
            name="steps",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.TextField(), default=list, size=None
            ),
        ),
        migrations.AddField(
            model_name="citation",
            name="section",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="storedclaim",
            name="layout",
            field=models.CharField(default="run_on", max_length=10),
        ),
        migrations.AddField(
            model_name="storedclaim",
            name="stands_in",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="storedpassage",
            name="marked",
            field=models.TextField(blank=True),
        ),
        migrations.AlterField(
            model_name="answer",
            name="kind",
            field=models.CharField(
                choices=[
                    ("fact", "Fact"),
                    ("comparison", "Comparison"),
                    ("disagreement", "Disagreement"),
                    ("summary", "Summary"),
                    ("tally", "Tally"),
                    ("list", "List"),
                    ("procedure", "Procedure"),
                    ("documents", "Documents"),
                    ("newest", "Newest"),
                ],
                default="fact",
                max_length=20,
            ),
        ),
        migrations.RunPython(carry_over, migrations.RunPython.noop),
    ]
