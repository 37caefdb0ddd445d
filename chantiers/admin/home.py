"""The ledger's part of the home page: how to begin, what was finished, and what was spent."""

from datetime import datetime, time, timedelta
from heapq import nlargest
from itertools import pairwise
from typing import Any

from django.http import HttpRequest
from django.utils import timezone
from django.utils.safestring import SafeString

from chantiers.admin.shared import OPEN
from chantiers.models import ApiToken, Chantier
from continuity import spend
from continuity.admin.spend import AGAINST_CEILINGS
from continuity.models import Account
from continuity.spend.amounts import Amount
from synedre import db
from synedre.admin import admin_url, panel

CHART_DAYS = 14
MOST_BUDGETS = 4

# One index range a day, rather than a time zone conversion for each row.
_FINISHED_BETWEEN = """
    SELECT (SELECT count(*) FROM sy_chantier_tache
            WHERE status = 'done' AND finished_at >= since AND finished_at < until)
    FROM unnest(%s::timestamptz[], %s::timestamptz[]) AS day (since, until) ORDER BY since
"""


@panel("home-top", "chantiers/begin.html", permission="chantiers.view_chantier")
def how_to_begin(_request: HttpRequest, _subject: None) -> dict[str, Any] | None:
    return None if Chantier.objects.exists() else {"has_token": ApiToken.objects.filter(revoked_at=None).exists()}


@panel("home", "chantiers/finished_chart.html", order=20, side=True, permission="chantiers.view_tache")
def finished_taches(_request: HttpRequest, _subject: None) -> dict[str, Any]:
    tomorrow = datetime.combine(timezone.localdate() + timedelta(days=1), time(), timezone.get_current_timezone())
    starts, ends = zip(*pairwise(tomorrow - timedelta(days=back) for back in range(CHART_DAYS, -1, -1)), strict=True)
    counts = [count for (count,) in db.rows(_FINISHED_BETWEEN, [list(starts), list(ends)])]
    return {
        "days": list(zip(starts, counts, strict=True)),
        "most": max(*counts, 1),
        "total": sum(counts),
        "today": counts[-1],
    }


@panel("home", "chantiers/home_spend.html", order=30, side=True, permission="continuity.view_account")
def nearest_ceilings(_request: HttpRequest, _subject: None) -> dict[str, Any]:
    """The open chantiers that have used most of a ceiling, each with the measure that will stop it first."""
    keys = {f"chantier:{key}": key for key in Chantier.objects.filter(OPEN).values_list("pk", flat=True)}
    nearest = nlargest(
        MOST_BUDGETS, spend.accounts().filter(name__in=keys), key=lambda each: spend.usage(each)["percent"]
    )
    chantiers = Chantier.objects.in_bulk([keys[account.name] for account in nearest])
    budgets = [(chantiers[keys[account.name]], *_tightest(account)) for account in nearest]
    return {"budgets": budgets, "url": admin_url(Account)}


def _tightest(account: Account) -> tuple[str, SafeString]:
    usage, columns = spend.usage(account), dict(zip(Amount._fields, AGAINST_CEILINGS, strict=True))
    column = columns[max(columns, key=lambda measure: usage[measure] / (usage[f"max_{measure}"] or 1))]
    return column.short_description, column(account)
