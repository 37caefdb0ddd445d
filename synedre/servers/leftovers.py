"""Find and stop what a killed run left behind, without ever touching a process that reuses its number."""

import contextlib
import json
import os
import signal
import time
from collections.abc import Iterable
from pathlib import Path

import psutil

STOP_SECONDS = 60

_MARKER = "SYNEDRE_PROGRAM_RECORD"
# Start times are derived from the boot time, which moves a little when the clock is adjusted.
_CLOCK_SLACK_SECONDS = 2


def record(file: Path, stop_signal: int) -> dict[str, str]:
    """Note this process in `file`. Return the variable that marks its descendants."""
    me = psutil.Process()
    draft = file.with_suffix(".draft")
    draft.write_text(json.dumps({"file": str(file), "pid": me.pid, "started": me.create_time(), "stop": stop_signal}))
    draft.replace(file)
    return {_MARKER: str(file)}


def stop_all(folder: Path) -> None:
    """Stop everything noted in `folder`, the supervisor first: it would restart the others."""
    stop(folder / "supervisor.pid")
    for file in folder.glob("*.pid"):
        stop(file)


def stop(file: Path) -> None:
    """Stop the process noted in `file`, politely first, then the members of its group that outlived it."""
    try:
        noted = json.loads(file.read_text())
    except (FileNotFoundError, ValueError):
        return
    # A copied home carries the records of the original, whose processes are not ours to stop.
    if noted["file"] == str(file):
        with contextlib.suppress(psutil.Error):
            leader = psutil.Process(noted["pid"])
            if abs(leader.create_time() - noted["started"]) < _CLOCK_SLACK_SECONDS:
                _signal_and_wait([leader], noted["stop"])
                kill([leader])
        kill(process for process in psutil.process_iter() if _is_orphan(process, noted["pid"], file))
    file.unlink(missing_ok=True)


def kill(processes: Iterable[psutil.Process]) -> None:
    _signal_and_wait(list(processes), signal.SIGKILL)


def is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def _is_orphan(process: psutil.Process, group: int, file: Path) -> bool:
    try:
        return os.getpgid(process.pid) == group and process.environ().get(_MARKER) == str(file)
    except (OSError, psutil.Error):
        return False


def _signal_and_wait(processes: list[psutil.Process], number: int) -> None:
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            process.send_signal(number)
    deadline = time.monotonic() + STOP_SECONDS
    while any(map(is_alive, processes)) and time.monotonic() < deadline:
        time.sleep(0.01)
