"""The handover itself. Nothing here imports Django, a database or Redis."""
