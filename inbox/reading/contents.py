"""Sorts the parts of a message into its body and its attachments. Whatever is not body is an attachment."""

import mimetypes
from dataclasses import dataclass

from inbox.reading.limits import MAX_FORWARD_DEPTH
from inbox.reading.mime import Parser, Part, storable

_BODY_TYPES = ("text/plain", "text/html")
_STYLING_TAGS = ("b", "i", "u", "em", "strong", "font", "span")  # They may start in the middle of a word.
_FORWARD_TYPES = ("message/rfc822", "message/global")


@dataclass(frozen=True, slots=True)
class File:
    name: str
    content_type: str
    content: bytes

    @property
    def holds_message(self) -> bool:
        return self.content_type in _FORWARD_TYPES or self.name.lower().endswith(".eml")


def body_of(part: Part) -> str:
    children = part.children
    if not children:
        if not _is_body(part):
            return ""
        return html_as_text(part.text) if part.declared_type == "text/html" else part.text
    if part.declared_type == "multipart/alternative":
        plain_first = sorted(children, key=lambda child: child.declared_type != "text/plain")
        return next(filter(str.strip, map(body_of, plain_first)), "")
    return "\n".join(filter(str.strip, map(body_of, children)))


def files_of(message: Part, parser: Parser, depth: int = 0) -> list[File]:
    """Every attachment and inline part. A forwarded message is one itself, followed by its own."""
    files = []
    for part in message.walk():
        if part.is_multipart() or _is_body(part):
            continue
        content_type = storable(part.declared_type)[:255]
        file = File(part.filename or _default_name(content_type), content_type, part.content)
        files.append(file)
        if depth < MAX_FORWARD_DEPTH and file.holds_message:
            files += files_of(parser.parse(file.content), parser, depth + 1)
    return files


def html_as_text(html: str) -> str:
    """What a reader would see, with each link's address after its text."""
    import html_text
    from lxml import etree
    from lxml.html import HTMLParser

    # Without `huge_tree`, the text stops silently at 256 open tags, which long threads reach.
    tree = etree.fromstring(html.encode() or b" ", HTMLParser(encoding="utf-8", huge_tree=True))
    if tree is None:
        return ""
    etree.strip_tags(tree, *_STYLING_TAGS)
    for link in tree.iter("a"):
        address = link.get("href", "")
        if address.startswith(("http://", "https://")) and address.isprintable() and address != link.text_content():
            link.append(shown := link.makeelement("span"))
            shown.text = f" <{address}>"
    return storable(html_text.extract_text(tree))


def _is_body(part: Part) -> bool:
    return part.declared_type in _BODY_TYPES and part.get_content_disposition() != "attachment" and not part.filename


def _default_name(content_type: str) -> str:
    return "unnamed" + (mimetypes.guess_extension(content_type, strict=False) or "")
