"""The HTTP routes of the hierarchy, claims, sessions and QA."""
