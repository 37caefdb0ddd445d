from datetime import timedelta

from django.utils import timezone

from chantiers.models import Chantier, Claim, Tache
from synedre import db, tasks
from synedre.models import Replay
from tests.support.ledger import build, skeleton


def test_a_repeated_creation_has_one_effect_and_one_answer(api, race):
    payload = skeleton()
    answers = race(*[lambda: api.post("/chantiers", payload, key="k")] * 4)
    assert {(answer.status, answer["id_chantier"]) for answer in answers} == {(201, Chantier.objects.get().pk)}
    assert sum("Idempotent-Replayed" in answer.headers for answer in answers) == 3
    assert api.post("/chantiers", dict(reversed(payload.items())), key="k").json == answers[0].json


def test_a_key_is_bound_to_its_input_and_its_agent(api):
    api.post("/chantiers", skeleton(), key="k")
    assert api.post("/chantiers", skeleton(), key="k").code == "OPERATION_CONFLICT"
    assert api.post("/claims", {"session": "one"}, key="k").code == "OPERATION_CONFLICT"
    assert api.as_agent("reviewer").post("/chantiers", skeleton(), key="k").status == 201
    assert api.post("/chantiers", skeleton(), key="k" * 256).status == 422


def test_a_request_without_effect_leaves_its_key_free(api):
    assert api.post("/chantiers", {}, key="k").status == 422
    assert api.post("/claims", {"session": "one"}, key="k")["claim"] is None
    assert api.post("/claims", {"session": "one", "id_tache": 404}, key="k").status == 404
    assert not Replay.objects.exists()


def test_an_effect_is_undone_if_its_answer_cannot_be_stored(api):
    db.execute("ALTER TABLE synedre_replay ADD CONSTRAINT no_answer CHECK (response = '')")
    try:
        assert api.post("/chantiers", skeleton(), key="k").code == "DATABASE_REFUSED"
    finally:
        db.execute("ALTER TABLE synedre_replay DROP CONSTRAINT no_answer")
    assert not Chantier.objects.exists()


def test_a_repeated_claim_takes_one_tache_and_stores_no_secret(api, race):
    build(taches=4)
    answers = race(*[lambda: api.post("/claims", {"session": "one"}, key="k")] * 4)
    (token,) = {answer["claim"] for answer in answers}
    assert token.removeprefix("claim_") not in str([*Replay.objects.values(), *Claim.objects.values()])
    assert api.as_agent("developer").post("/claims", {"session": "one"}, key="k").code == "OPERATION_CONFLICT"
    assert Tache.objects.filter(status="doing").count() == 1


def test_a_key_expires_after_a_day(api):
    build(taches=3)
    old, _ = (api.post("/claims", {"session": "one"}, key=key) for key in ("old", "new"))
    Replay.objects.filter(key="old").update(created_at=timezone.now() - timedelta(hours=25))
    tasks.expire_replays()
    assert Replay.objects.get().key == "new"
    assert api.post("/claims", {"session": "one"}, key="old")["tache"] != old["tache"]
