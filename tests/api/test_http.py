import json
import re
import urllib.request
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from chantiers.models import ApiToken, Chantier, Claim, Tache
from chantiers.services import agents
from continuity.core.verify import verify
from synedre import db, tasks
from synedre.documents import MAX_BYTES
from synedre.models import Replay
from tests.support.api import Api, openapi, operations
from tests.support.claims import expire_leases
from tests.support.ledger import build, finish, force, skeleton, status_of, statuses, tache_payload


def claim(api, session="one", **request):
    taken = api.post("/claims", {"session": session, **request})
    return f"/taches/{taken['tache']['id_tache']}", {"claim": taken["claim"]}


class TestWork:
    def test_an_agent_goes_from_a_skeleton_to_a_chantier_in_test(self, api):
        created = api.post("/chantiers", skeleton("shop", start=True))
        assert created.status == 201
        assert [item["id_tache"] for item in api.get("/taches/ready")["items"]] == created["id_taches"]
        tache, held = claim(api, chantier="shop", ttl_seconds=60)
        assert api.get(f"{tache}/why")["reasons"][0]["code"] == "NOT_TODO"
        assert api.post(f"{tache}/heartbeat", held)["expires_at"]
        assert api.post(f"{tache}/notes", held | {"text": "Half way"})["author"] == "developer"
        assert api.post(f"{tache}/iterations", held | {"test_result": "pass"})["iteration_n"] == 1
        assert api.get(tache)["holder"]["session_id"] == "one"
        outcome = held | {"evidence": {"commit": "abc"}, "actual_tokens": 7, "actual_cost_usd": 0.25}
        finished = api.post(f"{tache}/done", outcome).json
        assert "can't ship" in finished.pop("warnings")[0]
        assert api.post(f"{tache}/done", outcome).json == finished
        assert api.get(tache)["actual_cost_usd"] == "0.2500"
        assert api.get("/chantiers/shop")["status"] == "test"
        assert {entry["actor"] for entry in api.get("/chantiers/shop/journal")["items"]} == {"developer"}
        assert api.post("/claims", {"session": "one"})["reason"] == "No tache is waiting to be done."

    def test_a_takeover_ends_in_a_receipt_that_verifies(self, api):
        build()
        tache, old = claim(api)
        expire_leases()
        taken = api.post("/claims", {"session": "two"})
        assert api.post(f"{tache}/done", old).code == "CLAIM_REPLACED"
        handover = f"/handovers/{api.post(f'{tache}/done', {'claim': taken['claim']})['handover']['id']}"
        assert api.get(handover)["last_step"] == "consume"
        for form in ("synedre", "gaia"):
            receipt = api.get(f"{handover}/receipt?format={form}").json
            assert verify(json.dumps(receipt).encode(), "receipt").format == form

    def test_a_claim_is_released_or_paused(self, api):
        build()
        tache, held = claim(api)
        assert api.post(f"{tache}/release", held | {"note": "Not mine"})["status"] == "todo"
        tache, held = claim(api)
        assert api.post(f"{tache}/pause", held | {"question": "Which?"})["status"] == "paused"

    def test_spend_is_reserved_then_settled(self, api, configure):
        configure("providers: [{name: cli, model: small, paid: false}]")
        build()
        tache, held = claim(api)
        attempt = api.post(f"{tache}/spend", held | {"provider": "cli", "dollars": "0.10", "tokens": 10})
        assert api.post(f"{tache}/spend/{attempt['id']}", held | {"dollars": 0.05})["state"] == "settled"
        assert api.post(f"{tache}/spend", held | {"provider": "cli", "dollars": 900, "tokens": 1}).status == 409

    def test_work_is_added_linked_and_resolved(self, api):
        built = build("shop", start=False)
        assert api.post("/chantiers/shop/start")["status"] == "dev"
        assert api.patch("/chantiers/shop", {"current_focus": "Cart"})["current_focus"] == "Cart"
        assert api.post("/chantiers/shop/team", {"agent_codename": "developer"})["role"] == "production"
        key = api.post("/chantiers/shop/travaux", {"codename": "two", "title": "Two"})["id_travail"]
        one, two = (api.post("/taches", tache_payload(id_travail=key))["id_tache"] for _ in range(2))
        assert api.post(f"/taches/{two}/dependencies", {"id_blocker": one})["id_blocker"] == one
        assert api.post(f"/travaux/{key}/dependencies", {"id_blocker": built.travail.pk}).status == 200
        assert api.post(f"/travaux/{key}/decisions", {"decision": "Use SQL"}).status == 201
        assert api.post(f"/travaux/{key}/discoveries", {"finding": "It is slow"}).status == 201
        assert api.patch(f"/travaux/{key}", {"status": "paused"})["status"] == "paused"
        assert len(api.post(f"/travaux/{key}/bis")["id_taches"]) == 2
        shown = api.get(f"/travaux/{key}")
        assert (shown["depends_on"], shown["decisions"][0]["decision"]) == ([built.travail.pk], "Use SQL")
        assert api.patch(f"/taches/{two}", {"status": "cancelled"})["status"] == "cancelled"
        assert len(api.get("/travaux?chantier=shop&search=two")["items"]) == 2
        assert api.get("/chantiers?search=sho")["total"] == 1
        assert "reviewer" in [agent["codename"] for agent in api.get("/agents")["items"]]

    def test_only_a_validation_member_gives_a_verdict(self, api):
        built, reviewer = build(qa=True), api.as_agent("reviewer")
        finish(built.tache)
        db.execute("UPDATE chantiers_qarun SET status = 'waiting', checks_cleared = true")
        travail = f"/travaux/{built.travail.pk}"
        assert api.get("/qa/waiting")["items"] == []
        assert api.post(f"{travail}/verdict", {"verdict": "pass"}).status == 403
        assert reviewer.get("/briefing")["travaux_to_review"] == [built.travail.pk]
        (run,) = reviewer.get("/qa/waiting")["items"]
        assert reviewer.post(f"{travail}/verdict", {"verdict": "pass", "id_run": run["id_run"]})["verdict"] == "pass"
        assert api.get(f"{travail}/qa")["items"][0]["reviewer"] == "reviewer"
        assert status_of(built.travail) == "done"

    def test_context_takes_the_lock_of_one_session(self, api):
        build("shop")
        one, two = {"session": "one"}, {"session": "two"}
        assert api.post("/chantiers/shop/context", one)["lock"]["owner_kind"] == "worker"
        assert api.post("/chantiers/shop/context", two).code == "CHANTIER_LOCKED"
        assert [len(api.get(f"/taches/ready?session={name}")["items"]) for name in ("one", "two")] == [1, 0]
        assert api.post("/chantiers/shop/lock", two)["acquired"] is False
        assert api.post("/chantiers/shop/lock", two | {"force": True})["acquired"] is True
        assert api.get("/locks")["items"][0]["session_id"] == "two"
        assert [api.post("/chantiers/shop/unlock", body)["released"] for body in (one, two)] == [False, True]

    def test_lists_are_short_and_paged(self, api):
        built = build(taches=60, tache={"description": "x" * 10_000})
        first = api.get("/taches")
        rest = api.get(f"/taches?cursor={first['next']}")
        assert [item["id_tache"] for item in first["items"] + rest["items"]] == [tache.pk for tache in built.taches]
        assert (first["total"], rest["next"]) == (60, None)
        assert len(str(first.json)) < 20_000

    def test_warnings_come_in_the_answer(self, api):
        created = api.post("/chantiers", skeleton(first_taches=[tache_payload(estimated_tokens=None)]))
        assert "No estimated_tokens" in created["warnings"][0]
        added = api.post("/taches", tache_payload(id_travail=created["id_travail"], skills=["cobol"]))
        assert "cobol" in added["warnings"][0]


class TestAccess:
    def test_no_route_answers_without_a_good_token(self, api):
        revoked, inactive = api.as_agent("developer"), api.as_agent("reviewer")
        agents.revoke_token(ApiToken.objects.filter(agent__codename="developer").latest("pk").pk)
        agents.set_active("reviewer", active=False)
        assert len(operations()) > 40
        for stranger in (Api(api.url, None), Api(api.url, "syn_wrong"), revoked, inactive):
            for method, route in operations():
                answer = stranger.send(method, re.sub(r"\{\w+\}", "1", route), b"{")
                assert (answer.status, answer.headers["WWW-Authenticate"]) == (401, "Bearer"), route

    def test_the_docs_need_no_token_and_no_other_site(self, api):
        with urllib.request.urlopen(f"{api.url}/api/v1/docs") as response:
            links = re.findall(r'(?:src|href)="([^"]+)"', response.read().decode())
        assert links
        for link in (*links, "/api/v1/openapi.json"):
            assert link.startswith("/")
            with urllib.request.urlopen(api.url + link) as response:
                assert response.status == 200

    def test_schemas_come_from_the_columns(self):
        new = openapi()["components"]["schemas"]["NewTache"]
        assert new["properties"]["title"] == {"type": "string", "maxLength": 255}
        assert new["properties"]["priority"]["enum"] == ["P0", "P1", "P2", "P3"]
        assert new["required"] == ["id_travail", "title"]

    def test_an_agent_can_do_no_act_of_an_operator(self, api):
        built = build("shop", qa=True, taches=2)
        force(built.chantier, ship_command="make ship")
        force(built.travail, exit_criteria="It works")
        travail, tache = f"/travaux/{built.travail.pk}", f"/taches/{built.tache.pk}"
        edits = {
            "/chantiers/shop": [
                *({"status": status} for status in ("done", "cancelled", "test", "paused")),
                *({"priority": "P0"}, {"codename": "other"}, {"auto_explode": False}, {"ship_command": "true"}),
            ],
            travail: [
                {"status": "done"},
                {"status": "cancelled"},
                {"current_phase": "discovery"},
                {"exit_criteria": ""},
            ],
            tache: [{"status": "done"}, {"status": "doing"}, {"assignee_codename": "reviewer"}, {"actual_tokens": 1}],
        }
        for path, changes in edits.items():
            for change in changes:
                assert api.patch(path, change).status == 403, (path, change)
            for option in ({"reason": "Trust me"}, {"cancel_open": True}, {"qa_iteration_count": 0}):
                assert api.patch(path, option).status == 422
            assert api.send("DELETE", path).code == "METHOD_NOT_ALLOWED"
        for reserved in ({"current_phase": "discovery"}, {"resolves_travail_id": built.travail.pk}):
            assert api.post("/chantiers/shop/travaux", {"codename": "two", "title": "Two", **reserved}).status == 403
        assert api.post("/taches", tache_payload(id_travail=built.travail.pk, status="done")).status == 422
        assert api.post(f"{tache}/done", {}).status == 422
        assert api.post(f"{tache}/done", {"claim": ""}).code == "CLAIM_INVALID"
        assert statuses(built.chantier, built.travail, built.tache) == ["dev", "planning", "todo"]
        claim(api, id_tache=built.tache.pk)
        assert api.patch(tache, {"status": "cancelled"}).code == "CLAIMED"

    def test_an_agent_does_not_approve_a_plan(self, api):
        finish(build("shop", start=False, phase="discovery").tache)
        assert api.post("/chantiers/shop/start").status == 403

    def test_a_request_pays_for_one_query_and_no_admin_middleware(self, api, client, django_assert_num_queries):
        built = build()
        tache, held = claim(api)
        with django_assert_num_queries(2):  # The token, then the lease.
            response = client.post(
                f"/api/v1{tache}/heartbeat", held, "application/json", headers={"Authorization": f"Bearer {api.token}"}
            )
        assert response.json()["id_tache"] == built.tache.pk
        assert not {"Vary", "Content-Language", "X-Frame-Options"} & set(response.headers)

    def test_refusals_stay_english_after_a_french_page(self, api, client):
        client.get("/admin/login/", headers={"Accept-Language": "fr"})
        body, credentials = skeleton(title="x" * 300), {"Authorization": f"Bearer {api.token}"}
        response = client.post("/api/v1/chantiers", body, "application/json", headers=credentials)
        assert "at most 255 characters" in response.json()["error"]["message"]


class TestBadInput:
    @pytest.mark.parametrize(
        ("body", "status", "cause"),
        [
            (b'{"session": ', 400, "not valid JSON"),
            (b"\xff\xfe\xfd", 400, "not valid JSON"),
            (b"[" * 100_000, 400, "nested more than"),
            (b'{"session": "a", "session": "b"}', 400, "appears twice"),
            (b"[]", 400, "JSON object"),
            (iter([b"{}"]), 400, "Content-Length"),
            (b"", 422, "body: This field is required"),
            ({"sesion": "a"}, 422, "session: This field is required.\nsesion: Unknown field"),
            ({"session": "a", "ttl_seconds": True}, 422, "ttl_seconds"),
            ({"session": "a", "ttl_seconds": 0}, 422, "from 1 to"),
        ],
        ids=lambda value: value if isinstance(value, str) else "",
    )
    def test_a_bad_body_is_refused_with_its_cause(self, api, body, status, cause):
        answer = api.post("/claims", body)
        assert answer.status == status
        assert cause in answer.json["error"]["message"]

    def test_an_oversized_body_is_refused_before_it_is_sent(self, api):
        assert api.send("POST", "/chantiers", b"", {"Content-Length": str(MAX_BYTES + 1)}).status == 413

    def test_a_body_may_have_a_bom_and_reach_the_limit(self, api):
        assert api.post("/claims", b'\xef\xbb\xbf{"session":\r\n"a"}'.ljust(MAX_BYTES)).status == 200

    def test_every_problem_of_a_skeleton_is_reported_together(self, api):
        answer = api.post("/chantiers", skeleton("Bad Name", title=3, first_taches=[{"title": "a"}]))
        fields = {problem["field"] for problem in answer.json["error"]["details"]["problems"]}
        assert fields == {"codename", "title", "first_taches[0].assignee_codename"}

    def test_no_odd_value_in_any_field_is_a_server_error(self, api):
        built = build("shop")
        _, held = claim(api)
        good = {"chantier": "shop", "id_tache": built.tache.pk, "id_travail": built.travail.pk}
        for method, route in operations():
            operation = openapi()["paths"][route][method.lower()]
            path = re.sub(r"\{(\w+)\}", lambda name: str(good.get(name[1], 1)), route)
            body = _example(operation) | (held if "claim" in _example(operation) else {})
            queried = [one["name"] for one in operation["parameters"] if one["in"] == "query"]
            for odd in ("%00", "9" * 30):
                assert api.send(method, re.sub(r"\{\w+\}", odd, route), body).status < 500
                assert all(api.get(f"{path}?{name}={odd}").status < 500 for name in queried)
            for name in body:
                for odd in ("\0\ud800", 10**30):
                    assert api.send(method, path, body | {name: odd}).status < 500

    def test_unknown_routes_and_hosts_get_json_too(self, api):
        assert [api.get(path).code for path in ("/", "/nothing", "/taches/0")] == ["NOT_FOUND"] * 3
        assert api.send("GET", "/taches", headers={"Host": "elsewhere.test"}).code == "HOST_NOT_ALLOWED"


def _example(operation):
    """A body of the right types, for a route whose body the API itself checks."""
    reference = re.search(r"schemas/(\w+)", str(operation.get("requestBody")))
    schema = openapi()["components"]["schemas"][reference[1]] if reference else {}
    if schema.get("additionalProperties") is not False:
        return {}
    samples = {"string": "a", "integer": 1, "boolean": False, "array": []}
    return {name: samples.get(str(field.get("type"))) for name, field in schema["properties"].items()}


class TestIdempotency:
    def test_a_repeated_creation_has_one_effect_and_one_answer(self, api, race):
        payload = skeleton()
        answers = race(*[lambda: api.post("/chantiers", payload, key="k")] * 4)
        assert {(answer.status, answer["id_chantier"]) for answer in answers} == {(201, Chantier.objects.get().pk)}
        assert sum("Idempotent-Replayed" in answer.headers for answer in answers) == 3
        assert api.post("/chantiers", dict(reversed(payload.items())), key="k").json == answers[0].json

    def test_a_key_is_bound_to_its_input_and_its_agent(self, api):
        api.post("/chantiers", skeleton(), key="k")
        assert api.post("/chantiers", skeleton(), key="k").code == "OPERATION_CONFLICT"
        assert api.post("/claims", {"session": "one"}, key="k").code == "OPERATION_CONFLICT"
        assert api.as_agent("reviewer").post("/chantiers", skeleton(), key="k").status == 201
        assert api.post("/chantiers", skeleton(), key="k" * 256).status == 422

    def test_a_request_without_effect_leaves_its_key_free(self, api):
        assert api.post("/chantiers", {}, key="k").status == 422
        assert api.post("/claims", {"session": "one"}, key="k")["claim"] is None
        assert api.post("/claims", {"session": "one", "id_tache": 404}, key="k").status == 404
        assert not Replay.objects.exists()

    def test_an_effect_is_undone_if_its_answer_cannot_be_stored(self, api):
        db.execute("ALTER TABLE synedre_replay ADD CONSTRAINT no_answer CHECK (response = '')")
        try:
            assert api.post("/chantiers", skeleton(), key="k").code == "DATABASE_REFUSED"
        finally:
            db.execute("ALTER TABLE synedre_replay DROP CONSTRAINT no_answer")
        assert not Chantier.objects.exists()

    def test_a_repeated_claim_takes_one_tache_and_stores_no_secret(self, api, race):
        build(taches=4)
        answers = race(*[lambda: api.post("/claims", {"session": "one"}, key="k")] * 4)
        (token,) = {answer["claim"] for answer in answers}
        assert token.removeprefix("claim_") not in str([*Replay.objects.values(), *Claim.objects.values()])
        assert api.as_agent("developer").post("/claims", {"session": "one"}, key="k").code == "OPERATION_CONFLICT"
        assert Tache.objects.filter(status="doing").count() == 1

    def test_a_key_expires_after_a_day(self, api):
        build(taches=3)
        old, _ = (api.post("/claims", {"session": "one"}, key=key) for key in ("old", "new"))
        Replay.objects.filter(key="old").update(created_at=timezone.now() - timedelta(hours=25))
        tasks.expire_replays()
        assert Replay.objects.get().key == "new"
        assert api.post("/claims", {"session": "one"}, key="old")["tache"] != old["tache"]


class TestOutages:
    def test_a_database_outage_is_a_503_and_needs_no_restart(self, api, servers):
        assert api.get("/taches").status == 200
        connection.close()
        servers.postgres.kill()
        try:
            answer = api.get("/taches")
        finally:
            servers.postgres.start()
        assert (answer.status, answer.code, answer.headers["Retry-After"]) == (503, "DATABASE_UNAVAILABLE", "2")
        assert api.as_agent("developer").get("/taches").status == 200

    def test_a_dropped_connection_costs_no_request(self, api):
        api.get("/taches")
        others = "FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()"
        assert db.rows(f"SELECT pg_terminate_backend(pid, 5000) {others} AND backend_type = 'client backend'")
        assert [api.get("/taches").status for _ in range(4)] == [200] * 4

    def test_a_bus_outage_stops_only_takeovers(self, api, servers):
        built = build(taches=2)
        claim(api)
        expire_leases()
        servers.redis.kill()
        try:
            named = api.post("/claims", {"session": "two", "id_tache": built.tache.pk})
            other = api.post("/claims", {"session": "two"})
        finally:
            servers.redis.start()
        assert named.status == 503
        assert other["tache"]["id_tache"] == built.taches[1].pk
