"""Work that goes no further until an operator acts: it is paused, or waits for something cancelled."""

from typing import Any

from django.db.models import Exists, OuterRef, QuerySet
from django.utils.translation import gettext_lazy as _

from chantiers.admin import tache_actions, travail_actions
from chantiers.admin.shared import OPEN
from chantiers.models import Tache, TacheDependency, Travail, TravailDependency
from chantiers.vocabulary import FINISHED, Status
from synedre.admin import Item, Tone, admin_url, needs_you

_STUCK: dict[str, Any] = {"icon": "link_off", "order": 70, "tone": Tone.WARNING}


def _paused_without_bis() -> QuerySet[Travail]:
    bis = Travail.objects.filter(OPEN, resolves_travail=OuterRef("pk"))
    return Travail.objects.filter(~Exists(bis), status=Status.PAUSED).select_related("chantier").order_by("date_upd")


@needs_you(_("Paused travail"), icon="pause", order=35, rows=_paused_without_bis)
def paused_travail(travail: Travail) -> Item:
    return Item(
        travail.title,
        url=admin_url(travail),
        detail=" · ".join(filter(None, (travail.chantier.codename, travail.blockers))),
        since=travail.date_upd,
        actions=[travail_actions.resume_travail, travail_actions.create_bis],
    )


def _behind_cancelled(links: QuerySet[Any]) -> QuerySet[Any]:
    stuck = links.filter(blocker__status=Status.CANCELLED).exclude(blocked__status__in=FINISHED)
    return stuck.select_related("blocked", "blocker").order_by("blocked_id")


def _stuck(blocked: Tache | Travail, blocker: Tache | Travail) -> Item:
    is_tache = isinstance(blocked, Tache)
    return Item(
        blocked.title,
        url=admin_url(blocked),
        detail=_("Waits for “%(title)s”, which is cancelled.") % {"title": blocker.title},
        since=blocker.date_upd,
        actions=[
            (tache_actions.unblock_tache if is_tache else travail_actions.unblock_travail).given(blocker=blocker.pk),
            tache_actions.cancel_tache if is_tache else travail_actions.cancel_travail,
        ],
        subject=blocked,
    )


@needs_you(_("Stuck tache"), rows=lambda: _behind_cancelled(TacheDependency.objects.all()), **_STUCK)
@needs_you(_("Stuck travail"), rows=lambda: _behind_cancelled(TravailDependency.objects.all()), **_STUCK)
def stuck_by_link(link: TacheDependency | TravailDependency) -> Item:
    return _stuck(link.blocked, link.blocker)


def _behind_cancelled_by_column() -> QuerySet[Travail]:
    also_linked = TravailDependency.objects.filter(blocked=OuterRef("pk"), blocker=OuterRef("depends_on_travail"))
    stuck = Travail.objects.filter(OPEN, ~Exists(also_linked), depends_on_travail__status=Status.CANCELLED)
    return stuck.select_related("depends_on_travail").order_by("pk")


@needs_you(_("Stuck travail"), rows=_behind_cancelled_by_column, **_STUCK)
def stuck_by_column(travail: Any) -> Item:
    return _stuck(travail, travail.depends_on_travail)


def _emptied() -> QuerySet[Travail]:
    """No cascade closes a travail in which nothing was done."""
    cancelled = Tache.objects.filter(status=Status.CANCELLED)
    others = Tache.objects.filter(travail=OuterRef("pk")).exclude(status=Status.CANCELLED)
    emptied = Travail.objects.filter(OPEN, ~Exists(others), pk__in=cancelled.values("travail"))
    return emptied.exclude(status=Status.PAUSED).order_by("pk")


@needs_you(_("Stuck travail"), rows=_emptied, **_STUCK)
def emptied_travail(travail: Travail) -> Item:
    detail = _("All its taches are cancelled. Add one, or cancel the travail.")
    return Item(travail.title, url=admin_url(travail), detail=detail, actions=[travail_actions.cancel_travail])
