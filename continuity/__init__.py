"""Handovers, their receipts and the spend guard."""
