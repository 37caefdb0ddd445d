"""Splits an .eml or mbox stream into messages, holding one at a time in memory."""

import codecs
import re
from collections.abc import Iterator
from functools import partial
from typing import IO, NamedTuple

from inbox.reading.limits import MAX_MESSAGE_BYTES

# Where the first separator has a date, the others do too, so a sentence that starts with "From " splits nothing.
_DATED_SEPARATOR = re.compile(rb"From .{0,300}\b(Mon|Tue|Wed|Thu|Fri|Sat|Sun),? +\w+ +\w+ [ \d]*\d:\d\d")
_ESCAPED_FROM = re.compile(rb"\n>(>*From )")
_LONGEST_READ = 2**16


class Arrival(NamedTuple):
    origin: str  # Where it comes from, for a person.
    raw: bytes  # Cut just past the size limit.


def read_messages(stream: IO[bytes], name: str) -> Iterator[Arrival]:
    first = stream.readline(_LONGEST_READ)
    opening = first.removeprefix(codecs.BOM_UTF8)
    if opening in {b"\n", b"\r\n"}:
        first += (opening := stream.readline(_LONGEST_READ))
    if opening.startswith(b"From "):
        for number, raw in enumerate(_split_mbox(stream, dated=bool(_DATED_SEPARATOR.match(opening))), 1):
            yield Arrival(f"{name}, message {number}", raw)
    else:
        yield Arrival(name, first + stream.read(MAX_MESSAGE_BYTES))


def _split_mbox(stream: IO[bytes], *, dated: bool) -> Iterator[bytes]:
    message = bytearray()
    previous = b"\n"
    for line in iter(partial(stream.readline, _LONGEST_READ), b""):
        if line.startswith(b"From ") and previous.endswith(b"\n") and (not dated or _DATED_SEPARATOR.match(line)):
            yield _unwrapped(message, previous)
            message.clear()
        elif len(message) <= MAX_MESSAGE_BYTES:
            message += line
        previous = line
    yield _unwrapped(message, previous)


def _unwrapped(message: bytearray, last_line: bytes) -> bytes:
    """Take off what the mbox added: a blank line at the end, and a `>` before each `From `."""
    if len(message) > MAX_MESSAGE_BYTES:
        return bytes(message)
    return _ESCAPED_FROM.sub(rb"\n\1", bytes(message if last_line.strip() else message.removesuffix(last_line)))
