"""The entry point of `synedre` and `manage.py`."""

import gc
import io
import os
import signal
import sys
from collections.abc import Sequence
from typing import NoReturn

from synedre import __version__
from synedre.errors import Kind

# These start on the core settings, which spares them the import of the admin.
EVERYDAY_COMMANDS = frozenset(
    {"agent", "chantier", "chantier_from_email", "handover", "inbox", "qa", "spend", "tache", "travail"}
)
# These only talk to the API, and start on no settings at all.
CLIENT_COMMANDS = frozenset({"connect", "mcp"})

USAGE = """\
Synedre, the work ledger for teams of AI agents.

Run it       up, doctor, backup, restore
The work     chantier, travail, tache, qa
Agents       agent, mcp, connect, handover, spend
Mail         inbox, chantier_from_email

`synedre COMMAND --help` describes one command, and `synedre help` adds Django's own.
"""


def main(argv: Sequence[str]) -> int:
    """Run one command, given without the program's name, and return its exit code."""
    if not argv or argv[0] in {"-h", "--help"}:
        sys.stdout.write(USAGE)
        return 0
    if argv[0] == "--version":
        sys.stdout.write(f"{__version__}\n")
        return 0
    try:
        (_run_client if argv[0] in CLIENT_COMMANDS else _dispatch)(argv[0], argv[1:])
    except SystemExit as stop:
        if isinstance(stop.code, str):
            raise
        return stop.code or 0
    return 0


def run() -> NoReturn:
    argv = sys.argv[1:]
    if argv and argv[0] in EVERYDAY_COMMANDS:
        # Start-up allocates modules, not garbage: rare collections make it a tenth faster.
        gc.set_threshold(200_000)
    _prepare_streams()
    try:
        code = main(argv)
        sys.stdout.flush()
    except BrokenPipeError:  # The reader has left, as `head` does. Python's last flush must not fail too.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        code = 128 + signal.SIGPIPE
    except KeyboardInterrupt:
        code = 128 + signal.SIGINT
    gc.freeze()
    sys.exit(code)


def _prepare_streams() -> None:
    for name in ("stdin", "stdout", "stderr"):
        if getattr(sys, name) is None:  # Closed by whoever started us.
            setattr(sys, name, open(os.devnull, "r+", encoding="utf-8"))  # noqa: PTH123, SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A terminal may lack the characters of users' text.


def _run_client(name: str, arguments: Sequence[str]) -> None:
    from synedre.client.commands import COMMANDS

    COMMANDS[name]().run_from_argv(["synedre", name, *arguments])


def _dispatch(typed_name: str, arguments: Sequence[str]) -> None:
    import django
    from django.conf import settings
    from django.core.management import ManagementUtility, get_commands

    from synedre.commands.base import reporting_refusals
    from synedre.errors import Refusal

    name = typed_name.replace("-", "_")
    with reporting_refusals(as_json="--json" in arguments):
        if not settings.configured:
            lean = name in EVERYDAY_COMMANDS
            os.environ["DJANGO_SETTINGS_MODULE"] = "synedre.settings_core" if lean else "synedre.settings"
        django.setup()
        if name != "help" and name not in get_commands():
            raise Refusal("USAGE", f"Unknown command {typed_name!r}. See `synedre --help`.", kind=Kind.USAGE)
    utility = ManagementUtility(["synedre", name, *arguments])
    if name == "help":
        utility.execute()
    else:
        utility.fetch_command(name).run_from_argv(utility.argv)
