"""The ledger's part of the home page: how to begin, and what was finished."""

from datetime import datetime, time, timedelta
from itertools import pairwise
from typing import Any

from django.http import HttpRequest
from django.utils import timezone

from chantiers.models import ApiToken, Chantier
from synedre import db
from synedre.admin import panel

CHART_DAYS = 14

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
