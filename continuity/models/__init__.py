"""The tables of handovers and of the spend guard."""

from continuity.models.handovers import BusRecord, HandoverRecord, StepRecord
from continuity.models.spend import Account, Attempt, Grant, SpendRefusal

__all__ = ["Account", "Attempt", "BusRecord", "Grant", "HandoverRecord", "SpendRefusal", "StepRecord"]
