"""What no program on this stack can beat: an empty Django command, and the cycle in bare SQL."""

import re
import sys
from pathlib import Path

import psycopg

from benchmarks.measure import Work, run
from benchmarks.rig import Rig
from synedre.servers import postgres_programs

_EMPTY_COMMAND = """\
from django.core.management.base import BaseCommand

class Command(BaseCommand):
    requires_system_checks = []

    def handle(self, **options):
        pass
"""
_TABLES = """
    CREATE TABLE task (id serial PRIMARY KEY, status text NOT NULL DEFAULT 'todo');
    CREATE INDEX ON task (id) WHERE status = 'todo';
    CREATE TABLE audit (id bigserial PRIMARY KEY, task integer, event text, at timestamptz DEFAULT now());
    INSERT INTO task SELECT FROM generate_series(1, 10000);
    ANALYZE task;
"""
_CYCLE = r"""
BEGIN;
UPDATE task SET status = 'doing'
WHERE id = (SELECT id FROM task WHERE status = 'todo' ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED) RETURNING id \gset
INSERT INTO audit (task, event) VALUES (:id, 'claimed');
COMMIT;
BEGIN;
UPDATE task SET status = 'done' WHERE id = :id;
INSERT INTO audit (task, event) VALUES (:id, 'done');
COMMIT;
"""


def empty_django_command(folder: Path) -> Work:
    """A new `startproject` on the PostgreSQL backend, whose command does nothing and never connects."""
    run([sys.executable, "-m", "django", "startproject", "floor", folder])
    with (folder / "floor/settings.py").open("a") as settings:
        settings.write('INSTALLED_APPS += ["floor"]\n')
        settings.write('DATABASES = {"default": {"ENGINE": "django.db.backends.postgresql", "NAME": "floor"}}\n')
    (folder / "floor/management/commands").mkdir(parents=True)
    (folder / "floor/management/commands/nothing.py").write_text(_EMPTY_COMMAND)
    return lambda: run([sys.executable, folder / "manage.py", "nothing"])


def bare_sql_cycles(rig: Rig, clients: int) -> float:
    """Claims then dones per second under pgbench: two transactions, two audit rows, no cascade."""
    url = rig.create_database(f"floor_{clients}")
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(_TABLES)
    script = rig.home.folder("floor") / "cycle.sql"
    script.write_text(_CYCLE)
    pgbench = postgres_programs.find("postgres").with_name("pgbench")
    options = ["--no-vacuum", "--protocol=prepared", f"--client={clients}", f"--transactions={8000 // clients}"]
    return float(re.findall(r"tps = ([\d.]+)", run([pgbench, *options, f"--file={script}", url]))[0])
