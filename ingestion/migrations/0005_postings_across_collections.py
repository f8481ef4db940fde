"""A posting's key was its term's hash, xored with its collection's id. It becomes the hash alone."""

from django.db import migrations, models

# Xor undoes itself. Changing the column's type rewrites the table once, where an update would double it.
REKEY = (
    """
    CREATE FUNCTION pg_temp.collection_key(bigint) RETURNS bigint LANGUAGE sql STABLE AS $$
        SELECT ('x' || right(replace(collection_id::text, '-', ''), 16))::bit(64)::bigint & 9223372036854775807
        FROM ingestion_document WHERE chunk_set_id = $1
    $$
    """,
    """
    ALTER TABLE ingestion_posting
    ALTER term TYPE bigint USING term # coalesce(pg_temp.collection_key(chunk_set_id), 0)
    """,
    """
    UPDATE ingestion_chunkset SET name_keys = ARRAY(SELECT key # pg_temp.collection_key(id) FROM unnest(name_keys) key)
    WHERE id IN (SELECT chunk_set_id FROM ingestion_document)
    """,
    "DROP FUNCTION pg_temp.collection_key",
    "SET CONSTRAINTS ALL IMMEDIATE",
    "ANALYZE ingestion_posting",
)
DROP_HNSW = """
    DO $$ DECLARE embedder bigint; BEGIN
        FOR embedder IN SELECT id FROM ingestion_embedder LOOP
            EXECUTE 'DROP INDEX IF EXISTS embedding_hnsw_' || embedder;
        END LOOP;
    END $$
"""


class Migration(migrations.Migration):
    dependencies = [("ingestion", "0004_indexes_for_lists")]

    operations = [
        migrations.AddField("chunkset", "embedded_at", models.DateTimeField(db_index=True, null=True)),
        migrations.RunSQL([DROP_HNSW], migrations.RunSQL.noop),
        migrations.RunSQL(REKEY, REKEY),
    ]
