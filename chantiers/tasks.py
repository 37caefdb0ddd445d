"""Beat jobs."""

from chantiers.services import locks
from synedre.celery import app


@app.task
def expire_locks() -> None:
    locks.expire()
