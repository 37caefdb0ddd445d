"""Which providers a job may use now."""

from typing import NamedTuple

from continuity.models import Attempt, Grant, SpendRefusal
from continuity.spend.providers import Provider, provider_for, provider_named, providers
from synedre.errors import Kind, Refusal, invalid


class Routes(NamedTuple):
    """A provider and its fallbacks, in order of preference, sorted by what stands in their way."""

    allowed: list[Provider]
    ungranted: list[Provider]
    unavailable: list[SpendRefusal]


def first_choice(*, role: str | None, provider: str | None, advising: bool = False) -> Provider:
    if provider:
        chosen = provider_named(provider)
    elif not role:
        raise invalid("provider", "Name a provider or a role.")
    elif found := provider_for(role):
        chosen = found
    else:
        message = f"No provider in synedre.yaml has the role {role[:80]!r}."
        raise Refusal("NO_PROVIDER", message, kind=Kind.INVALID)
    if chosen.advisor and not advising:
        message = f"{chosen.name} is an advisor: it can suggest a route, and can't do the work."
        raise Refusal("ADVISOR_ONLY", message, kind=Kind.FORBIDDEN)
    return chosen


def find_routes(first: Provider, job: str, holder: str) -> Routes:
    declared = providers()
    waiting = SpendRefusal.objects.filter(job=job, code=SpendRefusal.Code.PROVIDER_UNAVAILABLE, closed_at=None)
    down = {refusal.provider: refusal for refusal in waiting}
    granted = set(Grant.objects.filter(job=job, holder=holder, revoked_at=None).values_list("provider", flat=True))
    # Asking for a fallback by its own name does not make it a first choice.
    tried = Attempt.objects.filter(job=job, provider__in=declared).values_list("provider", flat=True).distinct()
    fallbacks = {name for earlier in (first.name, *tried) for name in declared[earlier].fallbacks}

    routes = Routes([], [], [])
    for name in (first.name, *first.fallbacks):
        if name in down:
            routes.unavailable.append(down[name])
        elif declared[name].paid and name in fallbacks and name not in granted:
            routes.ungranted.append(declared[name])
        else:
            routes.allowed.append(declared[name])
    return routes


def allowed_routes(*, job: str, holder: str = "", role: str | None = None, provider: str | None = None) -> list[str]:
    """The names among which an advisor may suggest one."""
    return [each.name for each in find_routes(first_choice(role=role, provider=provider), job, holder).allowed]
