"""The session lock of a chantier."""

from datetime import timedelta

import pytest
from django.conf import settings
from django.db.models.functions import Now

from chantiers import tasks
from chantiers.models import ChantierLock
from chantiers.queries.locks import list_active
from chantiers.services import ChantierLockedError, locks
from synedre import db
from tests.support.ledger import as_agent, as_operator, build, journal_of, refused

pytestmark = pytest.mark.django_db


@pytest.fixture
def held():
    """A chantier that the session `first` has locked."""
    chantier = build().chantier
    with as_operator(session="first"):
        locks.context(chantier.codename)
    return chantier


def idle_for(minutes):
    ChantierLock.objects.update(last_activity=Now() - timedelta(minutes=minutes))


def holders():
    return [(lock["owner_kind"], lock["session_id"]) for lock in list_active()]


def test_a_second_session_is_refused_and_told_the_owner(held):
    with as_operator(session="second"):
        with pytest.raises(ChantierLockedError, match="session first") as caught:
            locks.context(held.codename)
        assert locks.acquire(held.pk) == {"acquired": False, "owner": caught.value.owner}
        assert locks.acquire(build().chantier.pk)["acquired"]
    assert caught.value.owner["session_id"] == "first"


def test_the_owner_renews_by_asking_again(held):
    opened = ChantierLock.objects.get().opened_at
    idle_for(29)
    with as_operator(session="first"):
        lock = locks.context(held.pk)["lock"]
    assert lock["opened_at"] == opened < lock["last_activity"]
    assert journal_of(held, "lock_takeover") == []


def test_a_user_and_a_worker_each_have_a_slot(held):
    with as_agent(session="first"):
        assert locks.acquire(held.pk)["acquired"]
    with as_agent(session="rival"):
        assert not locks.acquire(held.pk)["acquired"]
        locks.force_claim(held.pk)
        assert holders() == [("user", "first"), ("worker", "rival")]
        assert locks.release(held.pk)
    assert holders() == [("user", "first")]


def test_a_lock_is_free_after_thirty_idle_minutes(held):
    with as_operator(session="second"):
        idle_for(29.9)
        assert not locks.acquire(held.pk)["acquired"]
        idle_for(30.1)
        assert holders() == []
        assert locks.acquire(held.pk)["acquired"]
    (entry,) = journal_of(held, "lock_takeover")
    assert (entry.before, entry.after, entry.cause) == ("first", "second", "user lock expired")


def test_force_claim_evicts_the_owner_who_then_can_neither_renew_nor_release(held):
    with as_operator(session="second"):
        locks.force_claim(held.pk)
    with as_operator(session="first"):
        assert not locks.release(held.pk)
        with refused("LOCK_NOT_HELD"):
            locks.heartbeat(held.pk)
    assert holders() == [("user", "second")]
    assert [entry.cause for entry in journal_of(held, "lock_takeover")] == ["user lock forced"]


def test_release_is_idempotent(held):
    with as_operator(session="first"):
        assert [locks.release(held.pk), locks.release(held.pk)] == [True, False]


def test_a_heartbeat_keeps_the_lock(held):
    idle_for(31)
    with as_operator(session="first"):
        locks.heartbeat(held.pk)
    assert holders() == [("user", "first")]


def test_only_an_operator_breaks_a_lock(held):
    with as_agent(), refused("FORBIDDEN"):
        locks.break_lock(held.pk, "user")
    locks.break_lock(held.pk, "user")
    assert holders() == []


def test_beat_removes_only_expired_locks_every_five_minutes(held):
    idle_for(31)
    with as_agent(session="live"):
        locks.acquire(held.pk)
    tasks.expire_locks()
    assert ChantierLock.objects.get().session_id == "live"
    assert settings.PERIODIC_TASKS[tasks.expire_locks.name] == 300


@pytest.mark.parametrize("mode", ["kill-switch", "no table"])
def test_without_locks_everyone_gets_in(held, mode, monkeypatch):
    if mode == "kill-switch":
        monkeypatch.setenv("SYNEDRE_LOCK_DISABLED", "1")
    else:
        db.execute("DROP TABLE sy_chantier_lock CASCADE")
    with as_operator(session="second"):
        assert locks.context(held.pk)["lock"] is None
        assert locks.force_claim(held.pk)["acquired"]
        locks.heartbeat(held.pk)
        assert (locks.release(held.pk), locks.expire(), list_active()) == (False, 0, [])


def test_long_session_ids_stay_distinct():
    key, acquired = build().chantier.pk, []
    for ending in "aba":
        with as_operator(session="x" * 100 + ending):
            acquired.append(locks.acquire(key)["acquired"])
    assert acquired == [True, False, True]
