"""QA runs: the gate on a travail, and a chantier's preprod test plan."""

from django.db import models
from django.db.models.functions import Now
from django.utils.translation import gettext_lazy as _

from chantiers.models.base import LOOSE, OPTIONAL, Stamped
from chantiers.models.chantier import Chantier
from chantiers.models.travail import Travail


class QaRun(models.Model):
    """One round of the gate on a travail."""

    travail = models.ForeignKey(Travail, models.CASCADE, "qa_runs", db_column="id_travail", db_constraint=False)
    status = models.CharField(_("status"), max_length=16, default="pending")
    created_at = models.DateTimeField(_("created"), db_default=Now())

    def __str__(self) -> str:
        return f"QA run {self.pk}"


class PlanRun(Stamped):
    """One run of a chantier's preprod test plan."""

    id_run = models.AutoField(primary_key=True)
    chantier = models.ForeignKey(Chantier, models.CASCADE, "plan_runs", db_column="id_chantier", **LOOSE)
    triggered_by = models.CharField(_("triggered by"), max_length=16)
    yaml_version = models.IntegerField(**OPTIONAL)
    base_url = models.CharField(max_length=255, **OPTIONAL)
    total_checks = models.IntegerField(default=0, db_default=0)
    passed = models.IntegerField(default=0, db_default=0)
    failed = models.IntegerField(default=0, db_default=0)
    status = models.CharField(_("status"), max_length=16)
    output_json = models.TextField(**OPTIONAL)
    duration_ms = models.IntegerField(**OPTIONAL)

    class Meta(Stamped.Meta):
        db_table = "sy_chantier_qa_run"
        indexes = (models.Index(fields=["chantier"], name="qa_run_by_chantier"),)

    def __str__(self) -> str:
        return f"plan run {self.pk}"
