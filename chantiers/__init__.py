"""The hierarchy of work: cascades, teams, locks, claims, QA and auto-explode."""
