"""The cards of an email's page, and the mail card of a chantier's."""

from typing import Any

from django.http import HttpRequest

from chantiers.models import Chantier
from inbox import queries
from inbox.admin.badges import kind_badge, verdict_badge
from inbox.models import Email, RawMessage
from inbox.vocabulary import Verdict
from synedre.admin import admin_url, panel

MOST_LINKED_SHOWN = 10


@panel("email", "inbox/message.html", order=10)
def message(request: HttpRequest, email: Email) -> dict[str, Any]:
    return {"email": email, "raw": RawMessage.objects.filter(pk=email.pk).first(), "kind": kind_badge(email.kind)}


@panel("email", "inbox/state.html", order=10, side=True)
def state(request: HttpRequest, email: Email) -> dict[str, Any]:
    return {
        "email": email,
        "chantier": Chantier.objects.filter(pk=email.id_chantier).first() if email.id_chantier else None,
        "is_blocked": email.scan not in (None, Verdict.CLEAN),
    }


@panel("email", "inbox/attachments.html", order=20)
def attachments(request: HttpRequest, email: Email) -> dict[str, Any] | None:
    if email.kind and not email.scan:
        return None
    rows = [
        (each, verdict_badge(each.verdict), each.is_clean and (not each.holds_message or email.scan == Verdict.CLEAN))
        for each in email.attachments.all()
    ]
    return {"email": email, "rows": rows}


@panel("chantier", "inbox/linked_mail.html", order=60, side=True, permission="inbox.view_email")
def linked_mail(request: HttpRequest, chantier: Chantier) -> dict[str, Any] | None:
    linked = queries.linked_mail(chantier.pk)
    latest = list(linked.reverse()[:MOST_LINKED_SHOWN])
    if not latest:
        return None
    return {"emails": latest, "count": linked.count(), "url": admin_url(Email, id_chantier=chantier.pk)}
