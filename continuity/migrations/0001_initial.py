from decimal import Decimal

import django.db.models.deletion
import django.db.models.functions.datetime
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="BusRecord",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("identity", models.CharField(max_length=64)),
                ("adopted_by", models.CharField(max_length=150)),
                ("adopted_at", models.DateTimeField(db_default=django.db.models.functions.datetime.Now())),
                ("lost_at", models.DateTimeField(blank=True, null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Account",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "scope",
                    models.CharField(
                        choices=[("budget", "Budget"), ("job", "Job")], max_length=6, verbose_name="scope"
                    ),
                ),
                ("name", models.CharField(max_length=128, verbose_name="name")),
                ("attempts", models.BigIntegerField(default=0, verbose_name="attempts")),
                (
                    "dollars",
                    models.DecimalField(decimal_places=6, default=Decimal(0), max_digits=18, verbose_name="dollars"),
                ),
                ("tokens", models.BigIntegerField(default=0, verbose_name="tokens")),
                ("max_attempts", models.BigIntegerField(blank=True, null=True, verbose_name="ceiling on attempts")),
                (
                    "max_dollars",
                    models.DecimalField(
                        blank=True, decimal_places=6, max_digits=18, null=True, verbose_name="ceiling on dollars"
                    ),
                ),
                ("max_tokens", models.BigIntegerField(blank=True, null=True, verbose_name="ceiling on tokens")),
                ("ceiling_set_by", models.CharField(blank=True, max_length=150, verbose_name="ceiling set by")),
            ],
            options={
                "verbose_name": "spend account",
                "verbose_name_plural": "spend accounts",
                "constraints": [models.UniqueConstraint(fields=("scope", "name"), name="one_account_per_name")],
            },
        ),
        migrations.CreateModel(
            name="Attempt",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("budget", models.CharField(max_length=128, verbose_name="budget")),
                ("job", models.CharField(db_index=True, max_length=128, verbose_name="job")),
                ("holder", models.CharField(blank=True, max_length=128, verbose_name="holder")),
                ("provider", models.CharField(max_length=128, verbose_name="provider")),
                ("model", models.CharField(max_length=128, verbose_name="model")),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("reserved", "Reserved"),
                            ("settled", "Settled"),
                            ("unavailable", "Provider unavailable"),
                            ("abandoned", "Abandoned"),
                        ],
                        default="reserved",
                        max_length=11,
                        verbose_name="state",
                    ),
                ),
                (
                    "estimated_dollars",
                    models.DecimalField(decimal_places=6, max_digits=18, verbose_name="estimated dollars"),
                ),
                ("estimated_tokens", models.BigIntegerField(verbose_name="estimated tokens")),
                ("dollars", models.DecimalField(decimal_places=6, max_digits=18, verbose_name="dollars")),
                ("tokens", models.BigIntegerField(verbose_name="tokens")),
                (
                    "reserved_at",
                    models.DateTimeField(db_default=django.db.models.functions.datetime.Now(), verbose_name="reserved"),
                ),
                ("expires_at", models.DateTimeField(verbose_name="abandoned after")),
                ("settled_at", models.DateTimeField(blank=True, null=True, verbose_name="settled")),
            ],
            options={
                "verbose_name": "attempt",
                "indexes": [
                    models.Index(
                        condition=models.Q(("state", "reserved")), fields=["expires_at"], name="attempt_open_by_expiry"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Grant",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("job", models.CharField(max_length=128, verbose_name="job")),
                ("holder", models.CharField(blank=True, max_length=128, verbose_name="holder")),
                ("provider", models.CharField(max_length=128, verbose_name="provider")),
                ("granted_by", models.CharField(max_length=150, verbose_name="granted by")),
                (
                    "granted_at",
                    models.DateTimeField(db_default=django.db.models.functions.datetime.Now(), verbose_name="granted"),
                ),
                ("revoked_at", models.DateTimeField(blank=True, null=True, verbose_name="revoked")),
            ],
            options={
                "verbose_name": "grant",
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("revoked_at", None)),
                        fields=("job", "holder", "provider"),
                        name="one_live_grant",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="HandoverRecord",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("work", models.CharField(max_length=64, verbose_name="work identity")),
                ("label", models.CharField(blank=True, max_length=200, verbose_name="work")),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("generation_0", "Generation 0"),
                            ("replacement_reserved", "Replacement reserved"),
                            ("wake_intent", "Wake intended"),
                            ("wake_delivered", "Wake delivered"),
                            ("generation_1", "Generation 1"),
                            ("cancelled", "Cancelled"),
                        ],
                        max_length=20,
                        verbose_name="state",
                    ),
                ),
                (
                    "last_step",
                    models.CharField(
                        choices=[
                            ("accept", "Work accepted"),
                            ("reserve", "Replacement reserved"),
                            ("take", "Slot taken"),
                            ("checkpoint", "Checkpoint stored"),
                            ("stop", "Stopped for an operator"),
                            ("rearm", "Re-armed"),
                            ("deliver", "Delivery proved"),
                            ("decide", "Decision made"),
                            ("consume", "Decision consumed"),
                            ("cancel", "Cancelled"),
                        ],
                        max_length=10,
                        verbose_name="last step",
                    ),
                ),
                ("head", models.CharField(max_length=64)),
                (
                    "updated_at",
                    models.DateTimeField(
                        db_default=django.db.models.functions.datetime.Now(), verbose_name="last change"
                    ),
                ),
            ],
            options={
                "verbose_name": "handover",
                "indexes": [
                    models.Index(condition=models.Q(("state", "wake_intent")), fields=["id"], name="handover_waking")
                ],
                "constraints": [models.UniqueConstraint(fields=("work",), name="one_handover_per_work")],
            },
        ),
        migrations.CreateModel(
            name="SpendRefusal",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "code",
                    models.CharField(
                        choices=[
                            ("PROVIDER_UNAVAILABLE", "Provider unavailable"),
                            ("GRANT_REQUIRED", "Paid fallback needs a grant"),
                            ("JOB_CEILING", "Job at its ceiling"),
                            ("BUDGET_CEILING", "Budget at its ceiling"),
                        ],
                        max_length=20,
                        verbose_name="cause",
                    ),
                ),
                ("budget", models.CharField(max_length=128, verbose_name="budget")),
                ("job", models.CharField(max_length=128, verbose_name="job")),
                ("holder", models.CharField(blank=True, max_length=128, verbose_name="holder")),
                ("provider", models.CharField(max_length=128, verbose_name="provider")),
                ("message", models.TextField(verbose_name="message")),
                (
                    "refused_at",
                    models.DateTimeField(db_default=django.db.models.functions.datetime.Now(), verbose_name="refused"),
                ),
                ("closed_at", models.DateTimeField(blank=True, null=True, verbose_name="closed")),
                ("closed_by", models.CharField(blank=True, max_length=150, verbose_name="closed by")),
            ],
            options={
                "verbose_name": "spend refusal",
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("closed_at", None)),
                        fields=("job", "holder", "provider", "code"),
                        name="one_open_refusal",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="StepRecord",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "handover", "sequence", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("sequence", models.PositiveIntegerField()),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("accept", "Work accepted"),
                            ("reserve", "Replacement reserved"),
                            ("take", "Slot taken"),
                            ("checkpoint", "Checkpoint stored"),
                            ("stop", "Stopped for an operator"),
                            ("rearm", "Re-armed"),
                            ("deliver", "Delivery proved"),
                            ("decide", "Decision made"),
                            ("consume", "Decision consumed"),
                            ("cancel", "Cancelled"),
                        ],
                        max_length=10,
                    ),
                ),
                ("key", models.CharField(max_length=200)),
                ("input_digest", models.CharField(max_length=64)),
                ("facts", models.JSONField()),
                ("time_receipt", models.JSONField()),
                (
                    "handover",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="steps",
                        to="continuity.handoverrecord",
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("key",), name="one_step_per_key")],
            },
        ),
    ]
