"""Celery's way in to the durable jobs."""

from synedre import jobs
from synedre.celery import app


@app.task
def run_job(job_id: int) -> None:
    jobs.run(job_id)


@app.task
def sweep_jobs() -> None:
    jobs.sweep()
