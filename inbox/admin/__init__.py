"""The inbox in the admin."""

from inbox.admin import emails, needs, panels, wizard

__all__ = ["emails", "needs", "panels", "wizard"]
