"""One HTTP exchange. No redirect is followed, since it would carry the token elsewhere."""

import socket
from urllib.parse import SplitResult

_LOOPBACK = ("127.0.0.1", "localhost", "::1")


def exchange(url: SplitResult, method: str, headers: dict[str, str], body: bytes, timeout: float) -> tuple[int, bytes]:
    """The answer's status and content. Raises `OSError` or `ValueError` when there is none."""
    target = f"{url.path}?{url.query}" if url.query else url.path
    if url.scheme == "http" and url.hostname in _LOOPBACK:
        # The hook runs after every tool call, and importing `http.client` would take a third of its time.
        fields = headers | {"Host": url.netloc, "Content-Length": str(len(body))}
        lines = [f"{method} {target} HTTP/1.0", *(f"{name}: {value}" for name, value in fields.items()), "", ""]
        with (
            socket.create_connection((url.hostname, url.port or 80), timeout) as server,
            server.makefile("rb") as reply,
        ):
            server.sendall("\r\n".join(lines).encode() + body)
            head, content = reply.read().split(b"\r\n\r\n", 1)
        return int(head[9:12]), content

    from http.client import HTTPConnection, HTTPException, HTTPSConnection

    remote = (HTTPSConnection if url.scheme == "https" else HTTPConnection)(url.netloc, timeout=timeout)
    try:
        remote.request(method, target, body, headers)
        response = remote.getresponse()
        return response.status, response.read()
    except HTTPException as error:
        raise ValueError(error) from error
    finally:
        remote.close()
