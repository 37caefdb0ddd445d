"""`python -m synedre`."""

from synedre.cli import run

run()
