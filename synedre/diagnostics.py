"""The doctor's checks on what every app stands on."""

from collections.abc import Iterator

from django.db.models import Count, Max

from synedre import config, jobs
from synedre.doctor import Finding, check, repair
from synedre.errors import Refusal
from synedre.models import Job


@check
def configuration() -> Iterator[Finding]:
    try:
        config.load()
    except Refusal as refusal:
        yield Finding("invalid_configuration", refusal.message)


@check
def abandoned_jobs() -> Iterator[Finding]:
    abandoned = Job.objects.filter(gave_up=True).values_list("handler")
    for handler, count, error in abandoned.annotate(Count("pk"), Max("error")).order_by("handler"):
        message = f"Jobs of {handler} that keep failing: {count}. One says: {error[:300]}"
        yield Finding("abandoned_job", message, "synedre doctor --fix")


@repair
def retry_abandoned_jobs() -> Iterator[str]:
    if count := jobs.retry_abandoned():
        yield f"{count} abandoned jobs will run again."
