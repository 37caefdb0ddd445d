"""What the controller needs from a store, a bus and a clock."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import NamedTuple, Protocol

from continuity.core.handover import Handover, Step

Clock = Callable[[], datetime]

START = "0-0"  # The cursor before a bus's first message.


class Summary(NamedTuple):
    id: int
    label: str
    work: str
    state: str
    last_step: str


class Store(Protocol):
    """Each write is atomic: it stores a whole step or nothing."""

    def create(self, step: Step) -> int | None:
        """Start a handover and return its id, or None if its work or its key is already there."""

    def append(self, handover_id: int, step: Step) -> bool:
        """Add a step, unless its key is taken or it does not follow the latest one."""

    def load(self, handover_id: int) -> Handover | None: ...

    def load_by_key(self, key: str) -> Handover | None: ...

    def summaries(self, *, state: str | None, limit: int, before: int | None) -> tuple[list[Summary], int]:
        """Handovers, newest first, and how many there are in that state."""

    def pending_wakes(self, limit: int) -> list[int]:
        """The oldest handovers whose wake is neither delivered nor stopped."""

    def trusted_bus(self) -> str | None: ...

    def trust_bus(self, identity: str, by: str) -> None: ...

    def in_transaction(self) -> bool:
        """Whether a write could still be rolled back after it returns."""


class Checkpoint(NamedTuple):
    bus: str
    cursor: str


class Entry(NamedTuple):
    position: str
    body: str


class BusDownError(Exception):
    """The bus did not answer. What was asked of it may have happened all the same."""


class BusChangedError(Exception):
    """This is not the bus of the checkpoint, or it has lost messages since."""


class Bus(Protocol):
    def checkpoint(self) -> Checkpoint | None:
        """The bus's identity and its latest position, or None if it has no identity record."""

    def establish(self, *, over_messages: bool) -> str | None:
        """Return the bus's identity, created if need be. A bus with messages gets one only `over_messages`."""

    def send(self, checkpoint: Checkpoint, wake: str, body: str) -> None:
        """Append a message, unless the bus already holds one for this wake."""

    def find(self, checkpoint: Checkpoint, wake: str) -> Sequence[Entry]:
        """The first two messages for this wake."""


def order(position: str) -> tuple[int, ...]:
    """Positions are two numbers joined by a dash, and compare as such."""
    return tuple(map(int, position.split("-")))
