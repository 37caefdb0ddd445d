"""The ledger's own programs: the web server, the Celery workers and beat."""

import http.client
from http import HTTPStatus

from synedre.home import Home
from synedre.servers.launcher import python_module
from synedre.servers.program import Program

LOOPBACK = "127.0.0.1"
WEB_PROCESSES = 2
WEB_THREADS = 4
WORKER_THREADS = 4

_CELERY = (*python_module("celery"), "--app=synedre")


def web_program(port: int, *, host: str = LOOPBACK, processes: int = WEB_PROCESSES) -> Program:
    return Program(
        name="web",
        command=[
            *python_module("granian"),
            "--interface=wsgi",
            f"--host={host}",
            f"--port={port}",
            f"--workers={processes}",
            f"--blocking-threads={WEB_THREADS}",
            "--respawn-failed-workers",
            "--workers-kill-timeout=5",
            "--no-ws",
            "synedre.wsgi:application",
        ],
        is_ready=lambda: _is_healthy(host, port),
    )


def worker_program(name: str, *queues: str) -> Program:
    """Return a worker on threads: jobs wait on the database, a scanner or a command, and threads share memory."""
    return Program(
        name=name,
        command=[
            *_CELERY,
            "worker",
            f"--hostname={name}@%h",
            f"--queues={','.join(queues)}",
            "--pool=threads",
            f"--concurrency={WORKER_THREADS}",
            "--prefetch-multiplier=1",
            "--loglevel=INFO",
            "--without-gossip",
            "--without-mingle",
            "--without-heartbeat",
        ],
    )


def beat_program(home: Home) -> Program:
    # The schedule's file only says when each sweep last ran, and a kill can corrupt it: start from none.
    schedule = home.folder("run") / "beat-schedule"
    return Program(
        name="beat",
        command=[*_CELERY, "beat", f"--schedule={schedule}", "--loglevel=WARNING"],
        stale_files=[schedule.with_suffix(suffix) for suffix in ("", ".db", ".dat", ".dir", ".bak")],
    )


def _is_healthy(host: str, port: int) -> bool:
    connection = http.client.HTTPConnection(host, port, timeout=5)
    try:
        connection.request("GET", "/healthz", headers={"Host": "localhost"})
        return connection.getresponse().status == HTTPStatus.OK
    except (OSError, http.client.HTTPException):
        return False
    finally:
        connection.close()
