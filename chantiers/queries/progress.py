"""How far work has got."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from chantiers import rules
from chantiers.vocabulary import FINISHED
from synedre import db

_BY_TRAVAIL = """
    SELECT id_travail, status, count(*) FROM sy_chantier_tache WHERE id_travail = ANY(%s::integer[]) GROUP BY 1, 2
"""
_BY_CHANTIER = """
    SELECT id_chantier, taches.status, sum(taches.count)::integer
    FROM ps_ac_chantier_travail travail, LATERAL (
        SELECT status, count(*) FROM sy_chantier_tache WHERE id_travail = travail.id_travail GROUP BY 1
    ) taches
    WHERE id_chantier = ANY(%s::integer[]) GROUP BY 1, 2
"""


@dataclass(frozen=True)
class Progress:
    by_status: Counter[str]

    @property
    def done(self) -> int:
        return self.by_status["done"]

    @property
    def still_open(self) -> int:
        return sum(count for status, count in self.by_status.items() if status not in FINISHED)

    @property
    def percent(self) -> int:
        return rules.progress(self.done, self.still_open)

    def as_record(self) -> dict[str, int]:
        return {"taches_done": self.done, "taches_open": self.still_open, "progress": self.percent}


def of_travaux(ids: Collection[int]) -> dict[int, Progress]:
    return _count(_BY_TRAVAIL, ids)


def of_chantiers(ids: Collection[int]) -> dict[int, Progress]:
    return _count(_BY_CHANTIER, ids)


def _count(sql: str, ids: Collection[int]) -> dict[int, Progress]:
    counts: dict[int, Counter[str]] = defaultdict(Counter)
    for key, status, count in db.rows(sql, [list(ids)]):
        counts[key][status] = count
    return {key: Progress(counts[key]) for key in ids}
