"""Follows a session across `/clear` and `/resume`: hooks then get a new id, while the MCP server keeps its first."""

import os
import time
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

_MOST_SECONDS_BETWEEN = 30  # The end of a session and the start of the next come one after the other.


def ids_of(session: str) -> list[str]:
    """This id, after the one that its client started with if that was another."""
    with suppress(OSError, ValueError):
        return list(dict.fromkeys((_file("session", session).read_text("utf-8"), session)))
    return [session]


def end(session: str, project: str, *, goes_on: bool) -> None:
    """Forget a session. If it goes on under another id, leave its first for the next start in the project."""
    with suppress(OSError, ValueError):
        first = ids_of(session)[0]
        _file("session", session).unlink(missing_ok=True)
        if goes_on:
            left = _file("project", project)
            left.parent.mkdir(parents=True, exist_ok=True)
            left.write_text(first, "utf-8")


def go_on(session: str, project: str) -> None:
    with suppress(OSError, ValueError):
        left = _file("project", project)
        if time.time() - left.stat().st_mtime < _MOST_SECONDS_BETWEEN:
            left.replace(_file("session", session))


def _file(kind: str, name: str) -> Path:
    folder = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "synedre", "sessions").expanduser()
    return folder / f"{kind}-{quote(name, safe='')[-200:]}"
