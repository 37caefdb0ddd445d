"""Starting and closing a chantier."""

from chantiers.models import Chantier, Event, JournalEntry
from chantiers.queries.lookups import locked_chantier
from chantiers.services.updates import update_chantier
from chantiers.vocabulary import DISCOVERY_PHASE, FINISHED, NOT_STARTED, Status
from synedre import db
from synedre.actors import require_operator
from synedre.errors import Refusal


@db.atomic()
def start(reference: str | int) -> Chantier:
    """Move a chantier to `dev`, where its taches become ready. For a drafted plan, this is the approval."""
    chantier = locked_chantier(reference)
    if chantier.status in (*FINISHED, Status.TEST, Status.BASCULE):
        raise Refusal("WRONG_STATUS", f"The {chantier.label} is in {chantier.status}, past its start.")
    if awaits_plan_review(chantier):
        require_operator("start a chantier whose plan awaits review")
    elif chantier.status not in (*NOT_STARTED, Status.DEV):
        require_operator(f"start a chantier that is {chantier.status}")
    chantier.move(Status.DEV, cause="started")
    return chantier


@db.atomic()
def close(reference: str | int, *, cancel_open: bool = False, reason: str = "") -> Chantier:
    require_operator("close a chantier")
    chantier = locked_chantier(reference)
    if chantier.status == Status.CANCELLED:
        raise Refusal("WRONG_STATUS", f"The {chantier.label} is cancelled.")
    return update_chantier(chantier.pk, {"status": "done"}, cancel_open=cancel_open, reason=reason)


def awaits_plan_review(chantier: Chantier) -> bool:
    """A discovery that was reopened still counts, since any agent reopens one by adding a tache."""
    discoveries = chantier.travaux.filter(current_phase=DISCOVERY_PHASE)
    reopenings = JournalEntry.objects.filter(
        entity="travail", entity_id__in=discoveries.values("pk"), event=Event.STATUS, before=Status.DONE
    )
    return chantier.status in NOT_STARTED and (discoveries.filter(status=Status.DONE).exists() or reopenings.exists())
