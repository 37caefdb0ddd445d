"""Celery's way in to the durable jobs, and to the upkeep of the API."""

from django.db.models.functions import Now

from synedre import jobs
from synedre.celery import app
from synedre.models import Replay


@app.task
def run_job(job_id: int) -> None:
    jobs.run(job_id)


@app.task
def sweep_jobs() -> None:
    jobs.sweep()


@app.task
def expire_replays() -> None:
    Replay.objects.filter(created_at__lt=Now() - Replay.KEPT_FOR).delete()
