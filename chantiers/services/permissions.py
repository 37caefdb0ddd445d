"""Which columns each kind of actor may change."""

from collections.abc import Collection
from dataclasses import dataclass

from chantiers.models import Chantier, Claim, Node, Tache, Travail
from chantiers.vocabulary import HELD, Status, TacheStatus
from synedre.actors import current_actor
from synedre.errors import Refusal, forbidden


@dataclass(frozen=True)
class Editable:
    by_anyone: tuple[str, ...]
    once_by_agents: tuple[str, ...]  # An agent may fill these while they are empty.
    by_operators: tuple[str, ...]

    @property
    def columns(self) -> tuple[str, ...]:
        return (*self.by_anyone, *self.once_by_agents, *self.by_operators)


EDITABLE: dict[type[Node], Editable] = {
    Chantier: Editable(
        by_anyone=("title", "current_focus", "notes", "mission_letter"),
        once_by_agents=("scope", "client_id", "deadline", "preprod_test_plan", "ship_command"),
        by_operators=("codename", "status", "priority", "auto_explode", "archived_at"),
    ),
    Travail: Editable(
        by_anyone=(
            *("title", "current_task", "next_action", "blockers", "notes", "context_json"),
            *("agent_prompt", "zone_perimeter"),
        ),
        once_by_agents=("exit_criteria",),
        by_operators=(
            *("codename", "status", "priority", "current_phase", "agent_codename"),
            *("depends_on_travail_id", "resolves_travail_id"),
        ),
    ),
    Tache: Editable(
        by_anyone=("title", "description", "estimated_h", "estimated_tokens"),
        once_by_agents=("scope",),
        by_operators=(
            *("status", "priority", "position", "assignee_codename", "recommended_model"),
            *("actual_tokens", "actual_cost_usd", "last_test_result"),
        ),
    ),
}


def check_edit(node: Node, changed: Collection[str], status: str | None) -> None:
    """Refuse an agent's change to what belongs to operators. `node` is as stored, `status` as asked for."""
    if not current_actor().is_agent:
        return
    editable = EDITABLE[type(node)]
    for column in changed:
        if column == "status":
            _check_agent_move(node, status)
        elif column in editable.by_operators:
            raise forbidden(f"Only an operator can change a {node.entity}'s {column}.")
        elif column in editable.once_by_agents and getattr(node, column):
            raise forbidden(f"Only an operator can change a {node.entity}'s {column} once it is set.")


def _check_agent_move(node: Node, status: str | None) -> None:
    if isinstance(node, Travail) and status == Status.PAUSED and node.status not in HELD:
        return
    if not isinstance(node, Tache):
        raise forbidden(f"Only an operator can move a {node.entity} from {node.status} to {status}.")
    if status != TacheStatus.CANCELLED or node.is_finished:
        raise forbidden("An agent moves a tache through its claim, and may otherwise only cancel an open one.")
    if Claim.objects.filter(tache=node, ended_at=None).exists():
        raise Refusal("CLAIMED", f"The {node.label} is claimed, so only an operator can cancel it.")
