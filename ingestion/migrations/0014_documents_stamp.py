"""A small table whose rows change with every change to the documents, and never to what they were before.

Each writer adds a stamp of its own, and clears those that nobody else is clearing, so that none waits for
another. The table belongs to no model, since it says nothing that an export should carry.
"""

from django.db import migrations

STAMP = (
    "CREATE TABLE IF NOT EXISTS ingestion_stamp (id uuid PRIMARY KEY DEFAULT gen_random_uuid())",
    "INSERT INTO ingestion_stamp DEFAULT VALUES",
    """
    CREATE OR REPLACE FUNCTION ingestion_restamp() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        DELETE FROM ingestion_stamp WHERE id = ANY(ARRAY(SELECT id FROM ingestion_stamp FOR UPDATE SKIP LOCKED));
        INSERT INTO ingestion_stamp DEFAULT VALUES;
        RETURN NULL;
    END $$
    """,
    """
    CREATE TRIGGER restamp AFTER INSERT OR UPDATE OR DELETE OR TRUNCATE ON ingestion_document
    FOR EACH STATEMENT EXECUTE FUNCTION ingestion_restamp()
    """,
)


class Migration(migrations.Migration):
    dependencies = [("ingestion", "0013_postings_in_their_index")]
    operations = [migrations.RunSQL(list(STAMP))]
