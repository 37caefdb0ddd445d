"""Who is calling: always the agent that holds the token, never an operator."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import wraps
from typing import Any, NamedTuple

from django.db import connection
from django.http import HttpRequest
from django.utils.module_loading import import_string
from ninja.security import HttpBearer

from synedre import db
from synedre.actors import Actor, acting_as, current_actor

AUTHENTICATOR = "chantiers.services.agents.authenticate"


class Caller(NamedTuple):
    codename: str
    token: str


class AgentRequest(HttpRequest):
    auth: Caller


class AgentToken(HttpBearer):
    def __init__(self) -> None:
        super().__init__()
        self._codename_of: Callable[[str], str | None] = import_string(AUTHENTICATOR)

    def authenticate(self, request: HttpRequest, token: str) -> Caller | None:
        codename = self._look_up(token := token.strip())
        return Caller(codename, token) if codename else None

    def _look_up(self, token: str) -> str | None:
        """This read stands in for Django's test of a kept connection, which spares each request a query."""
        if connection.connection is not None:
            connection.health_check_done = True  # type: ignore[attr-defined]
            try:
                return self._codename_of(token)
            except db.CONNECTION_ERRORS:
                connection.close()
        return self._codename_of(token)


def as_caller(view: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(view)
    def acting(request: AgentRequest, **arguments: Any) -> Any:
        with acting_as(Actor.agent(request.auth.codename)):
            return view(request, **arguments)

    return acting


def in_session(session: str) -> AbstractContextManager[None]:
    """Act as the same agent, in one of its sessions."""
    return acting_as(Actor.agent(current_actor().name, session))
