"""Warnings that do not stop a request, carried from where they arise to whoever asked."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

logger = logging.getLogger(__name__)

_collected: ContextVar[list[str] | None] = ContextVar("warnings", default=None)


def warn(message: str) -> None:
    collected = _collected.get()
    if collected is None:
        logger.warning("%s", message)
    else:
        collected.append(message)


@contextmanager
def collecting_warnings() -> Iterator[list[str]]:
    """Gather the warnings raised inside. Whoever gathers them must show them."""
    collected: list[str] = []
    token = _collected.set(collected)
    try:
        yield collected
    finally:
        _collected.reset(token)


def with_warnings(result: Any, warnings: list[str]) -> Any:
    """A JSON result with these warnings after its own."""
    if warnings and isinstance(result, dict):
        return {**result, "warnings": [*result.get("warnings", ()), *warnings]}
    return result
