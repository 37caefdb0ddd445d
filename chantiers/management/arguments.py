"""Arguments that several of the app's commands share."""

from contextlib import AbstractContextManager
from typing import Any

from chantiers.queries.lookups import get_active_agent
from synedre.actors import Actor, acting_as, current_actor
from synedre.commands import arg, assignments, read_payload
from synedre.errors import forbidden

CHANTIER = arg("chantier", help="codename or id")
ID_TRAVAIL = arg("id_travail", type=int)
ID_TACHE = arg("id_tache", type=int)

JSON_FILE = arg("--json-file", metavar="PATH", help="a JSON payload; - is stdin")
_SET: dict[str, Any] = {
    "dest": "pairs",
    "action": "extend",
    "nargs": "+",
    "metavar": "FIELD=VALUE",
    "help": "@PATH reads the value from a file, @- from stdin, and @@ is a literal @; nothing after = clears it",
}
SET = arg("--set", required=True, **_SET)
MAY_SET = arg("--set", **_SET)

REASON = arg("--reason", default="", help="why, for the journal")
CANCEL_OPEN = arg("--cancel-open", action="store_true", help="cancel what is still open under it")
FILTERS = (
    arg("--status", help="only this status (default: open work)"),
    arg("--all", dest="status", action="store_const", const="all", help="finished and archived work too"),
    arg("--search", help="text to look for"),
)


def payload_from(json_file: str | None, pairs: list[str] | None) -> dict[str, Any]:
    """A payload from a file, from `--set`, from both, or else from stdin."""
    document = read_payload(json_file) if json_file or not pairs else {}
    return document | assignments(pairs or ())


def as_agent(agent: str | None) -> AbstractContextManager[None]:
    """Act as the agent that `--agent` names."""
    actor = current_actor()
    agent = agent or actor.codename
    if actor.codename not in (None, agent):
        raise forbidden(f"This worker is the agent {actor.name}. Only an operator can act as another.")
    return acting_as(Actor.agent(get_active_agent(agent).codename, actor.session) if agent else actor)
