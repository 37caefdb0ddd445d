"""The ledger's URL and an agent's token, and one request with them."""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import SplitResult, urlsplit

from synedre.api import PREFIX
from synedre.client.transport import exchange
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
        """The answer's JSON, or the server's `Refusal`."""
        if not (self.token.isascii() and self.token.isprintable()):
            raise invalid("token", "Expected the one line that `synedre agent token CODENAME` gives.")
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        content = b"" if body is None else json.dumps(body).encode()
        try:
            status, content = exchange(self._locate(path), method, headers, content, timeout)
        except (OSError, ValueError) as error:
            raise self._away(f"is not answering ({error})") from None
        try:
            answer = json.loads(content)
            if status < 300:
                return answer
            kind = next((kind for kind in reversed(Kind) if kind.http_status == status), Kind.UNAVAILABLE)
            raise Refusal(**answer["error"], kind=kind)
        except (ValueError, LookupError, TypeError):
            raise self._away(f"did not answer as Synedre does (HTTP {status})") from None

    def _locate(self, path: str) -> SplitResult:
        root = PREFIX.rstrip("/")
        with suppress(ValueError):
            url = urlsplit(self.url.strip().rstrip("/").removesuffix(root) + root + path)
            if url.scheme in ("http", "https") and url.hostname and url.port != 0 and url.username is None:
                return url
        raise invalid("url", f"Expected a URL such as {DEFAULT_URL}.")

    def _away(self, problem: str) -> Refusal:
        return Refusal("SERVER_UNAVAILABLE", f"The server at {self.url} {problem}.", kind=Kind.UNAVAILABLE)
