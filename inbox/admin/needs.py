"""The mail that waits for an operator."""

from django.db.models import QuerySet
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _

from inbox import queries
from inbox.admin import actions
from inbox.admin.badges import verdict_badge
from inbox.models import Email, Mailbox, SetAside
from inbox.vocabulary import EmailStatus
from synedre.admin import Item, Tone, admin_url, needs_you


def _blocked() -> QuerySet[Email]:
    return queries.emails().filter(queries.is_blocked(), status=EmailStatus.NEW).order_by("-pk")


def _unread() -> QuerySet[Email]:
    return queries.emails().filter(queries.is_unread(), ~queries.is_blocked()).order_by("-pk")


@needs_you(_("Blocked mail"), rows=_blocked, icon="gpp_bad", order=70, tone=Tone.DANGER)
def blocked_mail(email: Email) -> Item:
    detail = format_html("{} {}", email.from_email, verdict_badge(email.scan))
    buttons = [actions.rescan, actions.mark_spam]
    return Item(email, url=admin_url(email), detail=detail, since=email.created_at, actions=buttons)


@needs_you(_("New mail"), rows=_unread, icon="mail", order=80, tone=Tone.INFO)
def new_mail(email: Email) -> Item:
    detail = " · ".join(filter(None, (email.from_email, email.chantier)))
    buttons = [actions.mark_treated] if email.chantier else [actions.open_chantier, actions.mark_spam]
    return Item(email, url=admin_url(email), detail=detail, since=email.created_at, actions=buttons)


@needs_you(_("Mail set aside"), rows=lambda: SetAside.objects.order_by("-pk"), icon="unsubscribe", order=75)
def set_aside(message: SetAside) -> Item:
    return Item(message.reason, detail=message.origin, since=message.at, actions=[actions.dismiss])


@needs_you(_("Mailbox failing"), rows=queries.failing_mailboxes, icon="mail_off", order=65, tone=Tone.DANGER)
def failing_mailbox(mailbox: Mailbox) -> Item:
    return Item(mailbox.error, since=mailbox.polled_at)
