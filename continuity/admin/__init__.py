"""Handovers and spend in the admin."""

from continuity.admin import handovers, spend

__all__ = ["handovers", "spend"]
