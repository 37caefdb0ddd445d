"""A chantier from its skeleton to done, through the commands."""

import json

SKELETON = {
    "codename": "spring-sale",
    "title": "Soldes de printemps 🌱",
    "first_travail": {"codename": "banner", "title": "Banner"},
    "first_taches": [
        {"title": "Draw it", "assignee_codename": "developer", "skills": ["svg"], "tools": ["inkscape"]},
        {"title": "Publish it", "assignee_codename": "developer", "estimated_tokens": 900, "after": [0]},
    ],
    "team": [{"agent_codename": "developer"}],
}


def ok(result):
    assert result.code == 0, result
    return result


def test_a_chantier_goes_from_skeleton_to_done(cli):
    created = ok(cli("chantier", "--create-with-skeleton", "--start", "--json", stdin=json.dumps(SKELETON))).json
    assert "Soldes de printemps 🌱" in ok(cli("chantier", "context", "spring-sale")).stdout
    assert cli("chantier", "close", "spring-sale").code == 5

    for id_tache in created["id_taches"]:
        ok(cli("tache", "update", id_tache, "--set", "status=done"))

    assert ok(cli("travail", "show", created["id_travail"], "--json")).json["status"] == "done"
    assert ok(cli("chantier", "show", "spring-sale", "--json")).json["status"] == "test"
    assert ok(cli("chantier", "close", "spring-sale", "--json")).json["status"] == "done"
    causes = [entry["cause"] for entry in ok(cli("chantier", "journal", "spring-sale", "--json")).json["items"]]
    assert f"cascade from tache {created['id_taches'][1]} (no QA)" in causes


def test_a_bis_finishes_the_chantier_of_a_paused_travail(cli):
    created = ok(cli("chantier", "create-with-skeleton", "--start", "--json", stdin=json.dumps(SKELETON))).json
    ok(cli("travail", "update", created["id_travail"], "--set", "status=paused"))
    preview = ok(cli("chantier", "resolve", created["id_travail"], "--dry-run", "--json")).json
    assert preview["would_cancel"] == created["id_taches"]

    bis = ok(cli("chantier", "resolve", created["id_travail"], "--json")).json
    extra = ok(cli("tache", "create", "--travail", bis["id_travail"], "--title", "Check it", "--json")).json
    assert ok(cli("tache", "show", bis["id_taches"][1], "--json")).json["depends_on"] == bis["id_taches"][:1]
    for id_tache in (*bis["id_taches"], extra["id_tache"]):
        ok(cli("tache", "update", id_tache, "--set", "status=done"))

    assert ok(cli("chantier", "show", "spring-sale", "--json")).json["status"] == "test"
