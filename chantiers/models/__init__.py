"""The ledger's tables."""

from chantiers.models.catalogue import Proposal, Skill, TacheSkill, TacheTool, Tool
from chantiers.models.chantier import Chantier
from chantiers.models.claims import Claim, ClaimsStop, Note
from chantiers.models.dependencies import TacheDependency, TravailDependency
from chantiers.models.journal import Event, JournalEntry
from chantiers.models.lock import ChantierLock
from chantiers.models.node import Change, Intent, Node
from chantiers.models.qa import PlanRun, QaRun
from chantiers.models.tache import Iteration, ModelChoice, Tache
from chantiers.models.team import Agent, ApiToken, Assignment
from chantiers.models.travail import Travail

__all__ = [
    "Agent",
    "ApiToken",
    "Assignment",
    "Change",
    "Chantier",
    "ChantierLock",
    "Claim",
    "ClaimsStop",
    "Event",
    "Intent",
    "Iteration",
    "JournalEntry",
    "ModelChoice",
    "Node",
    "Note",
    "PlanRun",
    "Proposal",
    "QaRun",
    "Skill",
    "Tache",
    "TacheDependency",
    "TacheSkill",
    "TacheTool",
    "Tool",
    "Travail",
    "TravailDependency",
]
