"""Every write to the ledger. Services own validation, permission and the transaction."""

from chantiers.services.locks import ChantierLockedError
from chantiers.services.skeleton import check_skeleton, create_from_payload, create_with_skeleton

__all__ = ["ChantierLockedError", "check_skeleton", "create_from_payload", "create_with_skeleton"]
