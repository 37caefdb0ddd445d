"""What waits for an operator, gathered from every app.

    @needs_you(_("Question"), icon="help", order=30, rows=lambda: Note.objects.filter(...).select_related("tache"))
    def question(note: Note) -> Item:
        return Item(note.text, url=admin_url(note.tache), since=note.at, actions=[answer], subject=note.tache)

`rows` returns an ordered queryset. Every page counts it for the navigation, all kinds in one statement, so it must
be cheap on a large ledger. The function describes one row and makes no query. Kinds with a lower `order` come
first, and each shows to those who may view its model.
"""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from datetime import datetime
from typing import Any

from django.core.exceptions import EmptyResultSet
from django.db import connection
from django.db.models import Model, QuerySet, Value
from django.http import HttpRequest

from synedre import db
from synedre.admin.actions import Action, buttons
from synedre.admin.components import Tone

MOST_COUNTED = 100  # Of each kind.


@dataclass(frozen=True)
class Item:
    title: object
    _: KW_ONLY
    url: str = ""
    detail: object = ""  # Text, or safe HTML.
    since: datetime | None = None
    actions: Sequence[Action] = ()
    subject: Model | None = None  # What the actions act on, when it is not the row itself.


@dataclass(frozen=True)
class Need:
    label: Any
    icon: str
    tone: Tone
    order: int
    rows: Callable[[], QuerySet[Any]]
    describe: Callable[[Any], Item]


@dataclass(frozen=True)
class Waiting:
    need: Need
    rows: QuerySet[Any]
    count: int

    def first(self, request: HttpRequest, limit: int) -> list[tuple[Item, str]]:
        """The first items, each with its buttons."""
        described = [(self.need.describe(row), row) for row in self.rows[:limit]]
        return [(item, buttons(request, item.actions, item.subject or row)) for item, row in described]


NEEDS: list[Need] = []


def needs_you(
    label: Any, *, rows: Callable[[], QuerySet[Any]], icon: str, order: int = 50, tone: Tone = Tone.WARNING
) -> Callable[[Callable[[Any], Item]], Callable[[Any], Item]]:
    def register(describe: Callable[[Any], Item]) -> Callable[[Any], Item]:
        NEEDS.append(Need(label, icon, tone, order, rows, describe))
        NEEDS.sort(key=lambda need: need.order)
        return describe

    return register


def waiting(request: HttpRequest) -> list[Waiting]:
    """The kinds that have something for this user, counted once per request."""
    if "waiting" not in vars(request):
        vars(request)["waiting"] = _count(request)
    found: list[Waiting] = vars(request)["waiting"]
    return found


def _count(request: HttpRequest) -> list[Waiting]:
    kinds, counts, parameters = [], [], list[Any]()
    for need in NEEDS:
        rows = need.rows()
        if not request.user.has_perm(f"{rows.model._meta.app_label}.view_{rows.model._meta.model_name}"):
            continue
        try:
            sql, values = rows.order_by().values_list(Value(1))[:MOST_COUNTED].query.sql_with_params()
        except EmptyResultSet:
            continue
        kinds.append((need, rows))
        counts.append(f"(SELECT count(*) FROM ({sql}) AS waiting)")
        parameters += values
    # With bound parameters, the prepared plan would not know that what it looks for is rare.
    statement = connection.ops.compose_sql(f"SELECT {', '.join(counts)}", parameters)  # type: ignore[attr-defined]
    totals = db.rows(statement)[0] if kinds else ()
    return [Waiting(need, rows, count) for (need, rows), count in zip(kinds, totals, strict=True) if count]
