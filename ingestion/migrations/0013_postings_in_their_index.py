"""A posting's occurrences join its primary key. Those that are too long for an index are split first."""

from django.db import migrations, models

# One transaction, which can be repeated. It rewrites the table, or the index would take in the long rows' remains.
REKEY = """
    ALTER TABLE ingestion_posting DROP CONSTRAINT ingestion_posting_pkey;
    INSERT INTO ingestion_posting (term, chunk_set_id, occurrences)
    SELECT term, chunk_set_id, substring(occurrences FROM start FOR 1792)
    FROM ingestion_posting, generate_series(1793, length(occurrences), 1792) AS start
    WHERE length(occurrences) > 1792;
    ALTER TABLE ingestion_posting ALTER occurrences TYPE bytea USING substring(occurrences FOR 1792),
        ADD PRIMARY KEY (term, chunk_set_id, occurrences)
"""
# An index answers alone only for rows that a vacuum has seen, and search reads the newest rows first.
VACUUM = (
    "ALTER TABLE ingestion_posting SET (autovacuum_vacuum_insert_scale_factor = 0.005)",
    "VACUUM (ANALYZE) ingestion_posting",
)


class Migration(migrations.Migration):
    atomic = False
    dependencies = [("ingestion", "0012_no_abbreviations")]
    operations = [
        migrations.RunSQL(
            [REKEY, *VACUUM],
            state_operations=[
                migrations.AlterField(
                    "posting",
                    "pk",
                    models.CompositePrimaryKey(
                        "term",
                        "chunk_set",
                        "occurrences",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                )
            ],
        )
    ]
