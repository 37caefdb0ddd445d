"""The doctor's checks on what every app stands on."""

from collections.abc import Iterator

from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from synedre import config, jobs
from synedre.doctor import Finding, check, repair
from synedre.errors import Refusal
from synedre.models import Job


@check
def migrations() -> Iterator[Finding]:
    executor = MigrationExecutor(connection)
    if pending := executor.migration_plan(executor.loader.graph.leaf_nodes()):
        yield Finding("pending_migrations", f"{len(pending)} migrations are not applied.", "synedre migrate")


@check
def configuration() -> Iterator[Finding]:
    try:
        config.load()
    except Refusal as refusal:
        yield Finding("invalid_configuration", refusal.message)


@check
def abandoned_jobs() -> Iterator[Finding]:
    for job in Job.objects.filter(gave_up=True):
        yield Finding("abandoned_job", f"The job {job} keeps failing: {job.error}", "synedre doctor --fix")


@repair
def retry_abandoned_jobs() -> Iterator[str]:
    if count := jobs.retry_abandoned():
        yield f"{count} abandoned jobs will run again."
