"""One chantier, travail or tache in full: its columns, then what hangs on it. Long lists give their total."""

from chantiers import graph, logbook
from chantiers.models import Chantier, Iteration, Note, Tache, TacheDependency, TacheSkill, TacheTool, Travail
from chantiers.queries import claims, progress, team
from chantiers.queries.lists import TACHE_COLUMNS, TRAVAIL_COLUMNS
from synedre.listing import Record, record

MOST_CHILDREN = 100
MOST_RECENT = 20


def chantier(chantier: Chantier) -> Record:
    travaux = Travail.objects.filter(chantier=chantier).order_by("pk")
    shown = list(travaux[:MOST_CHILDREN])
    counts = progress.of_travaux([travail.pk for travail in shown])
    return {
        **record(chantier),
        **progress.of_chantiers([chantier.pk])[chantier.pk].as_record(),
        "team": [record(member, ("agent_codename", "role")) for member in team.members(chantier.pk)],
        "travaux_total": len(shown) if len(shown) < MOST_CHILDREN else travaux.count(),
        "travaux": [record(travail, TRAVAIL_COLUMNS) | counts[travail.pk].as_record() for travail in shown],
    }


def travail(travail: Travail) -> Record:
    counts = progress.of_travaux([travail.pk])[travail.pk]
    taches = Tache.objects.filter(travail=travail).order_by("position", "pk").defer("description")
    return {
        **record(travail),
        **counts.as_record(),
        "depends_on": graph.travail_blockers(travail.pk),
        "decisions": logbook.entries(logbook.DECISIONS, travail.decisions_json),
        "discoveries": logbook.entries(logbook.DISCOVERIES, travail.discoveries_json),
        "taches_total": counts.by_status.total(),
        "taches": [record(tache, TACHE_COLUMNS) for tache in taches[:MOST_CHILDREN]],
    }


def tache(tache: Tache) -> Record:
    blockers = TacheDependency.objects.filter(blocked=tache).order_by("blocker_id")
    return {
        **record(tache),
        "depends_on": list(blockers.values_list("blocker_id", flat=True)),
        "skills": list(
            TacheSkill.objects.filter(tache=tache).order_by("position").values_list("skill_name", flat=True)
        ),
        "tools": list(TacheTool.objects.filter(tache=tache).order_by("position").values_list("tool__slug", flat=True)),
        "holder": claims.holder(tache.pk),
        **history(tache.pk),
    }


def history(id_tache: int) -> Record:
    """The latest iterations and notes of a tache, oldest first."""
    iterations = Iteration.objects.filter(tache_id=id_tache).order_by("-iteration_n")[:MOST_RECENT]
    notes = Note.objects.filter(tache_id=id_tache).order_by("-pk")[:MOST_RECENT]
    return {
        "iterations": [record(iteration) for iteration in iterations][::-1],
        "notes": [record(note, ("at", "kind", "author", "text")) for note in notes][::-1],
    }
