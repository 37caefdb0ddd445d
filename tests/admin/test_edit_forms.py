import pytest

from chantiers.models import Agent, Tache, Travail
from synedre.admin import admin_url
from tests.support.admin import fields_of, messages_of, text_of
from tests.support.ledger import build, force, fresh, journal_of, statuses, update


def save(client, row, fields, **changes):
    return client.post(admin_url(row), fields | changes)


def test_an_old_form_keeps_what_an_agent_changed_meanwhile(operator):
    tache = build().tache
    opened = fields_of(operator.get(admin_url(tache)))
    update(tache, {"description": "Written by the agent", "status": "doing"})

    assert save(operator, tache, opened, title="Renamed").status_code == 302

    tache = fresh(tache)
    assert (tache.title, tache.description, tache.status) == ("Renamed", "Written by the agent", "doing")


def test_a_clash_is_shown_keeps_what_was_typed_and_can_then_be_saved(operator):
    tache = build().tache
    opened = fields_of(operator.get(admin_url(tache)))
    update(tache, {"title": "The agent's title"})

    clash = save(operator, tache, opened, title="My title", description="Long\r\ntext")

    assert "Someone changed this to “The agent's title”" in text_of(clash)
    assert (fresh(tache).title, fresh(tache).description) == ("The agent's title", None)
    assert save(operator, tache, fields_of(clash)).status_code == 302
    assert (fresh(tache).title, fresh(tache).description) == ("My title", "Long\ntext")


def test_a_clash_on_an_agent_is_shown_too(operator):
    agent = Agent.objects.get(codename="developer")
    opened = fields_of(operator.get(admin_url(agent)))
    force(agent, role="Changed elsewhere")

    assert "Changed elsewhere" in text_of(save(operator, agent, opened, role="Mine"))
    assert fresh(agent).role == "Changed elsewhere"


@pytest.mark.parametrize("stored", ["one\ntwo", "one\r\ntwo\r\n", "\n  indented\n", "", None, "é 🎉 <b>&amp;"])
def test_saving_an_untouched_form_writes_nothing(operator, stored):
    tache = build(tache={"estimated_h": "1.50"}).tache
    force(tache, description=stored)
    before = fresh(tache)

    assert save(operator, tache, fields_of(operator.get(admin_url(tache)))).status_code == 302

    assert (fresh(tache).description, fresh(tache).date_upd) == (stored, before.date_upd)
    assert journal_of(tache, "edited") == []


def test_a_form_cascades_in_the_name_of_its_user_and_shows_warnings(operator):
    built = build()

    saved = save(operator, built.tache, fields_of(operator.get(admin_url(built.tache))), status="done")

    assert statuses(built.tache, built.travail, built.chantier) == ["done", "done", "test"]
    assert journal_of(built.chantier, "status")[-1].actor == "olive"
    assert any("test plan" in message.replace("_", " ") for message in messages_of(operator.get(saved.url)))


@pytest.mark.parametrize("qa", [False, True])
def test_a_form_does_not_close_over_open_work_or_past_a_gate(operator, qa):
    built = build(qa=qa)
    if qa:
        update(built.tache, {"status": "done"})
    opened = fields_of(operator.get(admin_url(built.travail)))

    refused = save(operator, built.travail, opened, status="done", notes="Typed with care")

    assert refused.context["adminform"].form.errors
    assert fields_of(refused)["notes"] == "Typed with care"
    assert fresh(built.travail).status != "done"
    assert fresh(built.travail).notes is None


def test_what_a_service_refuses_shows_beside_its_field(operator):
    travail = build().travail

    refused = save(operator, travail, fields_of(operator.get(admin_url(travail))), codename="Not Kebab")

    assert list(refused.context["adminform"].form.errors) == ["codename"]


def test_a_row_with_adopted_dirt_can_be_edited_and_keeps_it(operator):
    tache = build().tache
    force(tache, assignee_codename="long-gone", title="two\nlines")

    assert save(operator, tache, fields_of(operator.get(admin_url(tache))), priority="P0").status_code == 302

    tache = fresh(tache)
    assert (tache.priority, tache.assignee_codename, tache.title) == ("P0", "long-gone", "two\nlines")


def test_added_rows_go_through_the_services(operator):
    built = build()
    update(built.tache, {"status": "done"})

    def add(model, query="", **values):
        url = f"{admin_url(model)}add/{query}"
        return operator.post(url, fields_of(operator.get(url)) | values)

    assert add(Tache, f"?travail={built.travail.pk}", title="Late", skills="sql, css,").status_code == 302
    assert statuses(built.travail, built.chantier) == ["dev", "dev"]
    assert sorted(Tache.objects.get(title="Late").proposals.values_list("name", flat=True)) == ["css", "sql"]
    assert add(Travail, chantier=built.chantier.pk, codename="second", title="Second").status_code == 302
    assert "already has a travail" in text_of(add(Travail, chantier=built.chantier.pk, codename="second", title="x"))
    assert add(Agent, codename="scribe", nickname="Scribe", role="Writes").status_code == 302
    assert "already exists" in text_of(add(Agent, codename="scribe", nickname="Scribe", role="Writes"))
