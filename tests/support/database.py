"""Put the database back as `migrate` left it, in a few milliseconds."""

from django.db import connection
from psycopg import sql

TABLES = """
    SELECT format('%I.%I', schemaname, tablename) FROM pg_tables
    WHERE schemaname IN ('synedre', 'vaisseau_mere_ac') AND tablename <> 'django_migrations'
"""


class Snapshot:
    """The rows of every table in both schemas, unmanaged and append-only ones included."""

    def __init__(self):
        # A replica runs no trigger, so neither foreign keys nor append-only guards object.
        steps = ["SET LOCAL session_replication_role = replica", "SET LOCAL lock_timeout = '20s'"]
        with connection.cursor() as cursor:
            cursor.execute(TABLES)
            for (table,) in cursor.fetchall():
                steps.append(f"DELETE FROM {table}")
                cursor.execute(f"SELECT json_agg(seeded)::text FROM {table} seeded")
                if rows := cursor.fetchone()[0]:
                    steps.append(
                        f"INSERT INTO {table} OVERRIDING SYSTEM VALUE "
                        f"SELECT * FROM json_populate_recordset(NULL::{table}, {sql.quote(rows)})"
                    )
        self.script = ";\n".join(steps)

    def restore(self):
        connection.close_if_unusable_or_obsolete()
        with connection.cursor() as cursor:
            cursor.execute(self.script)
