"""The ledger's URL and an agent's token, and one request with them."""

import http.client
import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from synedre.api import PREFIX
from synedre.errors import Kind, Refusal, invalid

DEFAULT_URL = "http://127.0.0.1:8000"
URL_VARIABLE, TOKEN_VARIABLE = "SYNEDRE_URL", "SYNEDRE_TOKEN"
SAVED = Path(".claude/synedre/connection.json")


class Connection(NamedTuple):
    url: str
    token: str

    @classmethod
    def find(cls) -> "Connection":
        """The environment's, else the one that `synedre connect` saved in this project.

        The two are never mixed, so a repository can't have the environment's token sent to a URL of its own.
        """
        if token := os.environ.get(TOKEN_VARIABLE):
            return cls(os.environ.get(URL_VARIABLE) or DEFAULT_URL, token.strip())
        project = Path(os.environ.get("CLAUDE_PROJECT_DIR") or ".").absolute()
        for saved in (folder / SAVED for folder in (project, *project.parents)):
            try:
                if saved.stat().st_uid == os.getuid():
                    return cls(**json.loads(saved.read_bytes()))
            except FileNotFoundError:
                continue
            except (OSError, ValueError, TypeError) as error:
                raise invalid(str(saved), f"Can't read it ({error}). Run `synedre connect` again.") from None
        message = f"There is no token. Run `synedre connect`, or set {URL_VARIABLE} and {TOKEN_VARIABLE}."
        raise Refusal("NOT_CONNECTED", message, kind=Kind.UNAUTHENTICATED)

    def request(self, method: str, path: str, body: Mapping[str, Any] | None = None, *, timeout: float = 30) -> Any:
        """The answer's JSON, or the server's `Refusal`. No redirect is followed, since it would carry the token."""
        if not (self.token.isascii() and self.token.isprintable()):
            raise invalid("token", "Expected the one line that `synedre agent token CODENAME` gives.")
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        server, root = self._open(timeout)
        try:
            server.request(method, root + path, None if body is None else json.dumps(body).encode(), headers)
            response = server.getresponse()
            content = response.read()
        except (OSError, UnicodeError, http.client.HTTPException) as error:
            raise self._away(f"is not answering ({error})") from None
        finally:
            server.close()
        try:
            answer = json.loads(content)
            if response.status < http.client.MULTIPLE_CHOICES:
                return answer
            kind = next((kind for kind in reversed(Kind) if kind.http_status == response.status), Kind.UNAVAILABLE)
            raise Refusal(**answer["error"], kind=kind)
        except (ValueError, LookupError, TypeError):
            raise self._away(f"did not answer as Synedre does (HTTP {response.status})") from None

    def _open(self, timeout: float) -> tuple[http.client.HTTPConnection, str]:
        try:
            parts = urlsplit(self.url.strip())
            kind = {"http": http.client.HTTPConnection, "https": http.client.HTTPSConnection}[parts.scheme]
            server = kind(parts.netloc or ":missing", timeout=timeout)
        except (KeyError, ValueError, http.client.InvalidURL):
            raise invalid("url", f"Expected a URL such as {DEFAULT_URL}.") from None
        root = PREFIX.rstrip("/")
        return server, parts.path.rstrip("/").removesuffix(root) + root

    def _away(self, problem: str) -> Refusal:
        return Refusal("SERVER_UNAVAILABLE", f"The server at {self.url} {problem}.", kind=Kind.UNAVAILABLE)
