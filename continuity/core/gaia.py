"""Gaia's receipt format, which other systems validate."""

from typing import Any

from continuity.core.digests import TimeReceipt, digest
from continuity.core.handover import Handover, StepKind

SCHEMA = "continuity.successor-transition-receipt/1"

Document = dict[str, Any]


def build(handover: Handover) -> Document:
    accepted = handover.facts(StepKind.ACCEPT)
    decision, consumption = handover.step(StepKind.DECIDE), handover.step(StepKind.CONSUME)
    receipt = {
        "schema": SCHEMA,
        "workIdentity": accepted["work"],
        "workGeneration": 0,
        "successorSlot": "review-successor",
        "successor": handover.facts(StepKind.TAKE)["successor"],
        "commitmentDigest": accepted["commitment"],
        "incomingReviewDigest": accepted["review"],
        "decision": "ACCEPTED_FOR_NEXT_STAGE",
        "outputArtifact": decision.facts["artifact"],
        "consumption": {
            "consumerIdentity": consumption.facts["consumer"],
            "consumedAtRef": consumption.time["head"],
            "ordinal": 0,
        },
        "authority": {"effects": []},
    }
    receipt["decisionDigest"] = decision_digest(receipt, decision.time)
    receipt["consumptionDigest"] = consumption_digest(receipt, consumption.time)
    return receipt | {"receiptDigest": receipt_digest(receipt)}


def decision_digest(receipt: Document, time: TimeReceipt) -> str:
    decided = {name: receipt[name] for name in ("decision", "incomingReviewDigest", "outputArtifact", "successor")}
    return digest("continuity.successor-decision/1", decided | {"timeReceipt": time})


def consumption_digest(receipt: Document, time: TimeReceipt) -> str:
    consumed = {**receipt["consumption"], "decisionDigest": receipt["decisionDigest"], "timeReceipt": time}
    return digest("continuity.successor-consumption/1", consumed)


def receipt_digest(receipt: Document) -> str:
    """The digest of every other field, under the name of the receipt's own format."""
    return digest(receipt["schema"], {name: field for name, field in receipt.items() if name != "receiptDigest"})
