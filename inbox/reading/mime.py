"""The standard library's parser, set up to be fast, to keep attached messages whole and to give storable text."""

import re
from email import policy
from email.headerregistry import HeaderRegistry
from email.message import Message
from email.parser import BytesParser
from typing import Any

from inbox.reading.limits import MAX_HEADER_LENGTH, MAX_PART_DEPTH, MAX_PARTS, past_limit

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_FreeText = HeaderRegistry()["subject"]
# Mail programs read each of these labels as its superset.
_SUPERSETS = {"us-ascii": "utf-8", "iso-8859-1": "cp1252", "gb2312": "gb18030", "ks_c_5601-1987": "cp949"}


def storable(text: str) -> str:
    return text if text.isascii() and "\0" not in text else _UNSTORABLE.sub("\ufffd", text)


def decode(content: bytes, charset: str | None) -> str:
    """Text in its declared charset. An unknown one reads as UTF-8, and a byte that does not fit as U+FFFD."""
    try:
        return storable(content.decode(_SUPERSETS.get(charset or "us-ascii", charset or ""), "replace"))
    except (LookupError, ValueError):
        return decode(content, None)


def decode_words(text: str) -> str:
    """Undo the `=?charset?...?=` encoding of headers."""
    return storable(str(_FreeText("subject", text))) if "=?" in text else text


class _PlainHeaders(policy.Compat32):
    """Gives headers as unfolded strings. The default policy's header objects cost more than all the rest."""

    def header_fetch_parse(self, name: str, value: str) -> str:
        return value[:MAX_HEADER_LENGTH].replace("\r", "").replace("\n", "").strip()


class Part(Message):
    depth = 0

    def get_content_type(self) -> str:
        """Hide `message/*` from the parser, which would otherwise take the message apart and lose its bytes."""
        declared = self.declared_type
        return "application/octet-stream" if declared.startswith("message/") else declared

    def attach(self, payload: Any) -> None:
        if self.depth == MAX_PART_DEPTH:
            raise past_limit(f"The message's parts are nested more than {MAX_PART_DEPTH} deep.")
        payload.depth = self.depth + 1
        super().attach(payload)

    @property
    def declared_type(self) -> str:
        return super().get_content_type()

    @property
    def children(self) -> list["Part"]:
        return self.get_payload() if self.is_multipart() else []  # type: ignore[return-value]

    @property
    def content(self) -> bytes:
        return self.get_payload(decode=True) or b""  # type: ignore[return-value]

    @property
    def text(self) -> str:
        return decode(self.content, self.get_content_charset()).replace("\r\n", "\n")

    @property
    def filename(self) -> str:
        for parameter, header in (("filename", "content-disposition"), ("name", "content-type")):
            parameters = self.get_params([], header) if parameter in self.get(header, "").lower() else []
            if found := [value for name, value in parameters if name.lower() == parameter and value]:
                # Where a name is given twice, the second is the RFC 2231 one, which keeps the accents.
                return decode_words(self._parameter_text(found[-1])).strip()
        return ""

    def header(self, name: str) -> str:
        return self._readable(self.get(name, ""))

    def _parameter_text(self, value: str | tuple[str | None, str | None, str]) -> str:
        if isinstance(value, str):
            return self._readable(value)
        charset, _language, text = value
        return decode(text.encode("latin-1", "surrogateescape"), charset)

    def _readable(self, value: str) -> str:
        """Eight-bit headers are UTF-8 (RFC 6532). Older programs wrote them in the charset that the part declares."""
        try:
            content = value.encode("ascii", "surrogateescape")
            return storable(content.decode())
        except UnicodeEncodeError:
            return storable(value)
        except UnicodeDecodeError:
            return decode(content, self.get_content_charset())


class Parser:
    """Parses one message and those that it forwards, and counts their parts together."""

    def __init__(self) -> None:
        self._parts = 0

    def parse(self, content: bytes) -> Part:
        plain = _PlainHeaders(message_factory=self._new_part)
        return BytesParser(policy=plain).parsebytes(content)  # type: ignore[return-value]

    def _new_part(self, policy: policy.Policy) -> Part:
        self._parts += 1
        if self._parts > MAX_PARTS:
            raise past_limit(f"The message has more than {MAX_PARTS:,} parts.")
        return Part(policy)
