"""Clocks, an HTTP client and tables, the same for Synedre and for its peers."""

import http.client
import json
import statistics
import subprocess
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

import psutil

Work = Callable[[], object]


class Http:
    """One kept-alive connection to a server on loopback."""

    def __init__(self, port: int, headers: Mapping[str, str] | None = None) -> None:
        self.connection = http.client.HTTPConnection("127.0.0.1", port, timeout=120)
        self.headers = {"Content-Type": "application/json", **(headers or {})}

    def fetch(self, method: str, path: str, body: object = None) -> bytes:
        payload = None if body is None else json.dumps(body).encode()
        try:
            response = self._send(method, path, payload)
        except (http.client.RemoteDisconnected, BrokenPipeError):  # The server had closed an idle connection.
            self.connection.close()
            response = self._send(method, path, payload)
        content = response.read()
        if response.status >= 300:
            raise RuntimeError(f"{method} {path}: {response.status} {content[:500]!r}")
        return content

    def json(self, method: str, path: str, body: object = None) -> Any:
        return json.loads(self.fetch(method, path, body))

    def _send(self, method: str, path: str, payload: bytes | None) -> http.client.HTTPResponse:
        self.connection.request(method, path, payload, self.headers)
        return self.connection.getresponse()


def run(command: Sequence[object], **options: Any) -> str:
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True, check=False, **options)
    if done.returncode:
        raise RuntimeError(f"{command} exited with {done.returncode}: {done.stderr[-2000:]}{done.stdout[-2000:]}")
    return done.stdout


def seconds(work: Work) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def in_turns(contenders: Mapping[str, Work], rounds: int, warm_up: int = 1) -> dict[str, float]:
    """Each one's median in milliseconds. They take turns, so that they share the machine's noise."""
    turns = [{name: seconds(work) for name, work in contenders.items()} for _ in range(warm_up + rounds)][warm_up:]
    return {name: 1000 * statistics.median(turn[name] for turn in turns) for name in contenders}


def per_second(clients: Sequence[Work], each: int) -> float:
    """Have every client do its work `each` times, all at once."""
    with ThreadPoolExecutor(len(clients)) as pool:
        took = seconds(lambda: list(pool.map(lambda work: [work() for _ in range(each)], clients)))
    return len(clients) * each / took


def pss_mib(pids: Iterable[int]) -> float:
    """The memory of these processes and their descendants, with shared pages split between those that share them."""
    total = 0
    for leader in map(psutil.Process, pids):
        for process in (leader, *leader.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                total += process.memory_full_info().pss
    return total / 2**20


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """In Markdown, for `docs/performance.md`."""
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(_cell, row)) + " |")
    print(flush=True)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if value >= 100 else f"{value:.1f}" if value >= 2 else f"{value:.2f}"
    return "" if value is None else str(value)
