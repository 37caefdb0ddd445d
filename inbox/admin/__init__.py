"""The inbox in the admin."""

from inbox.admin import emails, needs, panels

__all__ = ["emails", "needs", "panels"]
