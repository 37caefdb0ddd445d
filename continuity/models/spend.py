"""What was spent, what was allowed, and what waits for a person."""

from decimal import Decimal
from typing import Any

from django.db import models
from django.db.models import Q
from django.db.models.functions import Now
from django.utils.translation import gettext_lazy as _

MAX_NAME = 128
MONEY: dict[str, Any] = {"max_digits": 18, "decimal_places": 6}


class Account(models.Model):
    """The running totals of a budget or a job, open reservations included. Its row is the lock on them."""

    class Scope(models.TextChoices):
        BUDGET = "budget", _("Budget")
        JOB = "job", _("Job")

    scope = models.CharField(_("scope"), max_length=6, choices=Scope)
    name = models.CharField(_("name"), max_length=MAX_NAME)
    attempts = models.BigIntegerField(_("attempts"), default=0)
    dollars = models.DecimalField(_("dollars"), default=Decimal(0), **MONEY)
    tokens = models.BigIntegerField(_("tokens"), default=0)
    # An operator's own ceilings. Where there is none, the configured one applies.
    max_attempts = models.BigIntegerField(_("ceiling on attempts"), null=True, blank=True)
    max_dollars = models.DecimalField(_("ceiling on dollars"), null=True, blank=True, **MONEY)
    max_tokens = models.BigIntegerField(_("ceiling on tokens"), null=True, blank=True)
    ceiling_set_by = models.CharField(_("ceiling set by"), max_length=150, blank=True)

    class Meta:
        verbose_name = _("spend account")
        verbose_name_plural = _("spend accounts")
        constraints = (models.UniqueConstraint(fields=["scope", "name"], name="one_account_per_name"),)

    def __str__(self) -> str:
        return f"{self.scope} {self.name}"


class Attempt(models.Model):
    """One call to a provider: reserved before, settled after."""

    class State(models.TextChoices):
        RESERVED = "reserved", _("Reserved")
        SETTLED = "settled", _("Settled")
        UNAVAILABLE = "unavailable", _("Provider unavailable")
        ABANDONED = "abandoned", _("Abandoned")

    budget = models.CharField(_("budget"), max_length=MAX_NAME)
    job = models.CharField(_("job"), max_length=MAX_NAME, db_index=True)
    holder = models.CharField(_("holder"), max_length=MAX_NAME, blank=True)
    provider = models.CharField(_("provider"), max_length=MAX_NAME)
    model = models.CharField(_("model"), max_length=MAX_NAME)
    state = models.CharField(_("state"), max_length=11, choices=State, default=State.RESERVED)
    estimated_dollars = models.DecimalField(_("estimated dollars"), **MONEY)
    estimated_tokens = models.BigIntegerField(_("estimated tokens"))
    dollars = models.DecimalField(_("dollars"), **MONEY)
    tokens = models.BigIntegerField(_("tokens"))
    reserved_at = models.DateTimeField(_("reserved"), db_default=Now())
    expires_at = models.DateTimeField(_("abandoned after"))
    settled_at = models.DateTimeField(_("settled"), null=True, blank=True)

    class Meta:
        verbose_name = _("attempt")
        indexes = (models.Index(fields=["expires_at"], condition=Q(state="reserved"), name="attempt_open_by_expiry"),)

    def __str__(self) -> str:
        return f"{self.job} on {self.provider}"

    @property
    def overrun(self) -> bool:
        return self.dollars > self.estimated_dollars or self.tokens > self.estimated_tokens


class Grant(models.Model):
    """An operator's leave for one holder of one job to fall back on one paid provider."""

    job = models.CharField(_("job"), max_length=MAX_NAME)
    holder = models.CharField(_("holder"), max_length=MAX_NAME, blank=True)
    provider = models.CharField(_("provider"), max_length=MAX_NAME)
    granted_by = models.CharField(_("granted by"), max_length=150)
    granted_at = models.DateTimeField(_("granted"), db_default=Now())
    revoked_at = models.DateTimeField(_("revoked"), null=True, blank=True)

    class Meta:
        verbose_name = _("grant")
        constraints = (
            models.UniqueConstraint(
                fields=["job", "holder", "provider"], condition=Q(revoked_at=None), name="one_live_grant"
            ),
        )

    def __str__(self) -> str:
        return f"{self.provider} for {self.job}"


class SpendRefusal(models.Model):
    """A call that was not allowed, or not answered. It stays open until an operator deals with it."""

    class Code(models.TextChoices):
        PROVIDER_UNAVAILABLE = "PROVIDER_UNAVAILABLE", _("Provider unavailable")
        GRANT_REQUIRED = "GRANT_REQUIRED", _("Paid fallback needs a grant")
        JOB_CEILING = "JOB_CEILING", _("Job at its ceiling")
        BUDGET_CEILING = "BUDGET_CEILING", _("Budget at its ceiling")

    code = models.CharField(_("cause"), max_length=20, choices=Code)
    budget = models.CharField(_("budget"), max_length=MAX_NAME)
    job = models.CharField(_("job"), max_length=MAX_NAME)
    holder = models.CharField(_("holder"), max_length=MAX_NAME, blank=True)
    provider = models.CharField(_("provider"), max_length=MAX_NAME)
    message = models.TextField(_("message"))
    refused_at = models.DateTimeField(_("refused"), db_default=Now())
    closed_at = models.DateTimeField(_("closed"), null=True, blank=True)
    closed_by = models.CharField(_("closed by"), max_length=150, blank=True)

    class Meta:
        verbose_name = _("spend refusal")
        constraints = (
            # A caller that insists does not fill the operator's list.
            models.UniqueConstraint(
                fields=["job", "holder", "provider", "code"], condition=Q(closed_at=None), name="one_open_refusal"
            ),
        )

    def __str__(self) -> str:
        return f"{self.job} on {self.provider}"
