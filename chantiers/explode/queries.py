"""The chantiers whose discovery has ended, and which wait for an operator."""

from django.db.models import Exists, OuterRef, QuerySet

from chantiers.models import Chantier, Explosion, Travail
from chantiers.vocabulary import FINISHED, NOT_STARTED, Status

_HAS_OPEN_TRAVAIL = Exists(Travail.objects.filter(chantier=OuterRef("pk")).exclude(status__in=FINISHED))


def plans_to_approve() -> QuerySet[Chantier]:
    """Drafted by auto-explode or by hand. Starting the chantier is the approval."""
    return _past_discovery().filter(_HAS_OPEN_TRAVAIL, status__in=NOT_STARTED)


def needing_a_plan() -> QuerySet[Chantier]:
    waiting = _past_discovery().filter(~_HAS_OPEN_TRAVAIL, status__in=(*NOT_STARTED, Status.DEV))
    return waiting.exclude(explosion__status=Explosion.State.PENDING)


def _past_discovery() -> QuerySet[Chantier]:
    return Chantier.objects.filter(explosion__isnull=False, archived_at=None).select_related("explosion").order_by("pk")
