"""The ready queue. One list of rules picks the work, and says why other work was passed over.

It is read from the tables themselves, never from a copy, so it is right whoever wrote them.
"""

from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

from chantiers.graph import TACHE_EDGES, TRAVAIL_EDGES
from chantiers.queries import locks
from chantiers.queries.lists import TACHE_COLUMNS
from chantiers.queries.lookups import get_chantier, get_tache
from chantiers.queries.tallies import words
from chantiers.vocabulary import DISCOVERY_PHASE, FINISHED, NOT_STARTED, PRODUCTION_ROLES
from synedre import db
from synedre.listing import Listing, Record, check_limit, read_cursor

DEFAULT_LIMIT = 10
MOST_COUNTED = 2000  # With more taches waiting, a list has no total: counting would cost more than listing.


@dataclass(frozen=True)
class Asker:
    """Who wants work. Without an agent, it is an operator, who may take anyone's."""

    agent: str | None
    session: str
    heeds_locks: bool
    id_chantier: int | None = None
    id_tache: int | None = None

    @property
    def params(self) -> dict[str, Any]:
        return {"agent": self.agent, "session": self.session, "chantier": self.id_chantier, "tache": self.id_tache}


class Rule(NamedTuple):
    """A condition on `tache`, `travail` and `chantier`, and the SQL for the words that say it is not met."""

    code: str
    holds: str
    otherwise: str


def _nothing_blocks(code: str, entity: str, table: str, edges: str) -> Rule:
    # OFFSET 0, here and below, keeps a subquery an index probe per row, so that a scan can stop at its limit.
    blockers = f"""
        FROM ({edges}) edge JOIN {table} blocker ON blocker.id_{entity} = edge.blocker
        WHERE edge.blocked = {entity}.id_{entity} AND blocker.status <> 'done'
    """
    named = f"string_agg(DISTINCT '{entity} ' || edge.blocker || ' (' || blocker.status || ')', ', ')"
    return Rule(code, f"NOT EXISTS (SELECT {blockers} OFFSET 0)", f"(SELECT 'it waits for ' || {named} {blockers})")


def _no_lock_but(*sessions: str) -> Rule:
    held = f"""
        FROM sy_chantier_lock slot WHERE slot.id_chantier = chantier.id_chantier AND owner_kind = 'worker'
        AND last_activity >= {locks.EXPIRY} AND slot.session_id NOT IN ({", ".join(sessions)})
    """
    why = f"(SELECT 'its chantier is locked by the session ' || slot.session_id {held})"
    return Rule("CHANTIER_LOCKED", f"NOT EXISTS (SELECT {held} OFFSET 0)", why)


_TODO = Rule("NOT_TODO", "tache.status = 'todo'", "'it is ' || tache.status")
_ASSIGNED = Rule(
    "ASSIGNED_TO_ANOTHER",
    "(%(agent)s::text IS NULL OR coalesce(tache.assignee_codename, '') IN ('', %(agent)s::text))",
    "'it is assigned to ' || tache.assignee_codename",
)
_UNBLOCKED = _nothing_blocks("TACHE_BLOCKED", "tache", "sy_chantier_tache", TACHE_EDGES)
_TACHE_RULES = (_TODO, _ASSIGNED, _UNBLOCKED)

_PARENT_RULES = (
    Rule(
        "TRAVAIL_NOT_OPEN",
        f"travail.status NOT IN {words((*FINISHED, 'paused'))}",
        "'its travail is ' || travail.status",
    ),
    Rule(
        "CHANTIER_NOT_IN_DEV",
        f"""(chantier.status = 'dev'
            OR chantier.status IN {words(NOT_STARTED)} AND travail.current_phase = '{DISCOVERY_PHASE}')""",
        "'its chantier ' || chantier.codename || ' is in ' || chantier.status || ', not dev'",
    ),
    _nothing_blocks("TRAVAIL_BLOCKED", "travail", "ps_ac_chantier_travail", TRAVAIL_EDGES),
)
_UNLOCKED = _no_lock_but("%(session)s::text")

_PARENTS = "ps_ac_chantier_travail travail JOIN ps_ac_chantier chantier USING (id_chantier)"
_ORDER = "tache.priority, tache.date_add, tache.position, tache.id_tache"
_IN_CHANTIER = "tache.id_travail IN (SELECT id_travail FROM ps_ac_chantier_travail WHERE id_chantier = %(chantier)s)"
_LISTED = ", ".join(f"tache.{column}" for column in (*TACHE_COLUMNS, "estimated_tokens"))

_PRODUCTION_MEMBER = f"""
    EXISTS (SELECT FROM sy_chantier_agent member
            WHERE member.id_chantier = chantier.id_chantier AND member.agent_codename = %(agent)s::text
            AND member.role IN {words(PRODUCTION_ROLES)} AND member.date_unassigned IS NULL)
"""


def listing(
    *,
    agent: str | None,
    session: str,
    chantier: str | int | None = None,
    limit: int = DEFAULT_LIMIT,
    cursor: str | None = None,
) -> Listing:
    """The taches that this agent and session could claim now, in the order in which they would get them."""
    check_limit(limit)
    asker = Asker(agent, session, locks.enabled(), None if chantier is None else get_chantier(chantier).pk)
    params, queue, after = asker.params, _queue(asker), ""
    if cursor:
        last = get_tache(read_cursor(cursor))
        params |= {"priority": last.priority, "age": last.date_add, "position": last.position, "last": last.pk}
        after = f"AND ({_ORDER}) > (%(priority)s::varchar, %(age)s, %(position)s, %(last)s)"
    sql = f"SELECT {_LISTED}, parent.id_chantier {queue} {after} ORDER BY {_ORDER} LIMIT {limit + 1:d}"
    found = db.records(sql, params)
    more = len(found) > limit
    return {
        "items": found[:limit],
        "total": _total(asker) if more or cursor else len(found),
        "next": str(found[limit - 1]["id_tache"]) if more else None,
    }


def first(asker: Asker, limit: int) -> list[tuple[Any, ...]]:
    """(id_tache, id_chantier) at the head of the queue."""
    sql = f"SELECT tache.id_tache, parent.id_chantier {_queue(asker)} ORDER BY {_ORDER} LIMIT {limit:d}"
    return db.rows(sql, asker.params)


def first_among(asker: Asker, ids: list[int]) -> Record | None:
    """The first of these that is still ready, with what claiming it needs to know."""
    sql = f"""
        SELECT tache.id_tache, parent.status AS travail_status,
               EXISTS (SELECT FROM chantiers_claim WHERE id_tache = tache.id_tache AND ended_at IS NULL) AS has_claim
        FROM unnest(%(ids)s::integer[]) WITH ORDINALITY candidate (id, place),
             LATERAL (SELECT * FROM sy_chantier_tache WHERE id_tache = candidate.id OFFSET 0) tache,
             {_open_parent(asker.heeds_locks)}
        WHERE {_all(_TACHE_RULES)} ORDER BY place LIMIT 1
    """
    return next(iter(db.records(sql, asker.params | {"ids": ids})), None)


def abandoned(asker: Asker, id_claim: int | None = None) -> list[tuple[Any, ...]]:
    """(id, id_chantier) of the expired first claims that this asker may take over, or of the one named."""
    rules = [_UNBLOCKED, *_PARENT_RULES]
    if asker.heeds_locks:
        rules.append(_no_lock_but("%(session)s::text", "claim.session_id"))
    sql = f"""
        SELECT claim.id, claim.id_chantier
        FROM chantiers_claim claim, LATERAL (
            SELECT {_ORDER} FROM sy_chantier_tache tache JOIN ({_PARENTS}) USING (id_travail)
            WHERE tache.id_tache = claim.id_tache AND tache.status = 'doing' AND {_all(tuple(rules))}
            AND ({_ASSIGNED.holds} OR {_PRODUCTION_MEMBER}) OFFSET 0
        ) tache
        WHERE claim.ended_at IS NULL AND claim.expires_at <= statement_timestamp()
        AND claim.predecessor_id IS NULL AND claim.session_id <> %(session)s::text
        AND claim.id = coalesce(%(claim)s::bigint, claim.id)
        AND claim.id_chantier = coalesce(%(chantier)s::integer, claim.id_chantier)
        AND claim.id_tache = coalesce(%(tache)s::integer, claim.id_tache)
        ORDER BY {_ORDER} LIMIT 10
    """
    return db.rows(sql, asker.params | {"claim": id_claim})


def why_not(id_tache: int, *, agent: str | None, session: str) -> list[dict[str, str]]:
    """Each rule that keeps a tache from this agent and session. None does if it is ready."""
    rules = (*_TACHE_RULES, *_PARENT_RULES, *([_UNLOCKED] if locks.enabled() else []))
    reasons = ", ".join(f"CASE WHEN ({rule.holds}) IS NOT TRUE THEN {rule.otherwise} END" for rule in rules)
    sql = f"SELECT {reasons} FROM sy_chantier_tache tache JOIN ({_PARENTS}) USING (id_travail) WHERE id_tache = %(id)s"
    found = db.rows(sql, {"agent": agent, "session": session, "id": id_tache})
    if not found:
        return [{"code": "ORPHAN", "message": f"its travail {get_tache(id_tache).travail_id} is in no chantier"}]
    return [{"code": rule.code, "message": why} for rule, why in zip(rules, found[0], strict=True) if why]


def first_waiting(asker: Asker) -> int | None:
    """The tache that best explains an empty queue: the first that is meant for this asker, else the first of all."""
    waiting = f"SELECT id_tache FROM sy_chantier_tache tache WHERE {_TODO.holds} {_scope(asker)}"
    sql = f"""
        SELECT coalesce(({waiting} AND {_ASSIGNED.holds} ORDER BY {_ORDER} LIMIT 1),
                        ({waiting} ORDER BY {_ORDER} LIMIT 1))
    """
    id_tache: int | None = db.value(sql, asker.params)
    return id_tache


def _total(asker: Asker) -> int | None:
    past_the_bound = f"""
        SELECT FROM sy_chantier_tache tache WHERE {_TODO.holds} {_scope(asker)}
        ORDER BY {_ORDER} OFFSET {MOST_COUNTED} LIMIT 1
    """
    sql = f"SELECT (SELECT count(*) {_queue(asker)}) WHERE NOT EXISTS ({past_the_bound})"
    total: int | None = db.value(sql, asker.params)
    return total


def _queue(asker: Asker) -> str:
    return f"FROM sy_chantier_tache tache, {_open_parent(asker.heeds_locks)} WHERE {_all(_TACHE_RULES)} {_scope(asker)}"


def _scope(asker: Asker) -> str:
    in_chantier = "" if asker.id_chantier is None else f"AND {_IN_CHANTIER}"
    return in_chantier + ("" if asker.id_tache is None else " AND tache.id_tache = %(tache)s")


@cache
def _open_parent(heeds_locks: bool) -> str:
    rules = (*_PARENT_RULES, _UNLOCKED) if heeds_locks else _PARENT_RULES
    return f"""LATERAL (
        SELECT id_chantier, travail.status FROM {_PARENTS}
        WHERE travail.id_travail = tache.id_travail AND {_all(rules)} OFFSET 0
    ) parent"""


@cache
def _all(rules: tuple[Rule, ...]) -> str:
    return " AND ".join(rule.holds for rule in rules)
