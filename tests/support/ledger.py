"""Builders of chantiers, through the services. They need a database fixture (`db`, `cli`, `race`...)."""

import itertools
from dataclasses import dataclass

import pytest

from chantiers.models import Chantier, JournalEntry, Tache, Travail
from chantiers.services import create_from_payload, updates, work
from synedre.actors import Actor, acting_as
from synedre.errors import Refusal

_numbers = itertools.count(1)


@dataclass
class Built:
    """A chantier as it was created. The rows are not refreshed: read `status_of(row)` for the present."""

    chantier: Chantier
    travaux: list[Travail]
    taches: list[Tache]  # Those of every travail, in order.

    @property
    def travail(self):
        return self.travaux[0]

    @property
    def tache(self):
        return self.taches[0]

    def taches_of(self, travail):
        return [tache for tache in self.taches if tache.travail_id == travail.pk]


def tache_payload(title="A tache", **values):
    return {"title": title, "assignee_codename": "developer", "estimated_tokens": 1000, **values}


def skeleton(codename=None, **values):
    """A valid payload for `create_with_skeleton`, with one tache."""
    return {
        "codename": codename or f"chantier-{next(_numbers)}",
        "title": "A chantier",
        "first_travail": {"codename": "travail-1", "title": "Travail 1"},
        "first_taches": [tache_payload()],
        **values,
    }


def build(codename=None, *, travaux=1, taches=1, start=True, qa=False, phase=None, tache=None, **values):
    """A chantier in `dev` with `travaux` travaux of `taches` taches each, all assigned to `developer`.

    `qa` recruits `reviewer` for validation, `phase` is the first travail's, and `tache` holds values for every tache.
    Other keywords go to the skeleton.
    """
    drafts = [tache_payload(**{"title": f"Tache {number}", **(tache or {})}) for number in range(1, taches + 1)]
    defaults = {
        "first_travail": {"codename": "travail-1", "title": "Travail 1", "current_phase": phase},
        "first_taches": drafts,
        "team": [{"agent_codename": "reviewer", "role": "validation"}] if qa else None,
    }
    key = create_from_payload(skeleton(codename, **defaults | values), start=start)["id_chantier"]
    for number in range(2, travaux + 1):
        work.create_travail(key, {"codename": f"travail-{number}", "title": f"Travail {number}", "taches": drafts})
    return Built(
        Chantier.objects.get(pk=key),
        list(Travail.objects.filter(chantier_id=key).order_by("pk")),
        list(Tache.objects.filter(travail__chantier_id=key).order_by("pk")),
    )


def add_travail(chantier, *, taches=1, **values):
    codename = f"extra-{next(_numbers)}"
    payload = {"codename": codename, "title": "Another travail", "taches": [tache_payload()] * taches, **values}
    return Travail.objects.get(pk=work.create_travail(chantier.pk, payload)["id_travail"])


def add_tache(travail, **values):
    return work.create_tache({"id_travail": travail.pk, **tache_payload(**values)})


def update(node, values, **options):
    """Change a chantier, a travail or a tache through its service, and return the new row."""
    return getattr(updates, f"update_{node.entity}")(node.pk, values, **options)


def move(node, status, **options):
    return update(node, {"status": status}, **options)


def finish(*taches):
    for tache in taches:
        move(tache, "done")


def force(node, **values):
    """Write as raw SQL would: no guard, journal or cascade."""
    type(node).objects.filter(pk=node.pk).update(**values)


def fresh(row):
    return type(row).objects.get(pk=row.pk)


def status_of(node):
    return fresh(node).status


def statuses(*nodes):
    return [status_of(node) for node in nodes]


def journal_of(node, event=None):
    """The entries about a chantier, a travail or a tache, oldest first."""
    entries = JournalEntry.objects.filter(entity=node.entity, entity_id=node.pk).order_by("pk")
    return list(entries.filter(event=event) if event else entries)


def as_agent(codename="developer", session="agent-session"):
    return acting_as(Actor.agent(codename, session))


def as_operator(name="operator", session="operator-session"):
    return acting_as(Actor.operator(name, session))


def refused(code, match=None):
    """`with refused("OPEN_CHILDREN") as caught:` expects a refusal with this code, which is `caught.value`."""
    return pytest.raises(Refusal, match=match, check=lambda refusal: refusal.code == code)
