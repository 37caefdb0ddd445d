"""A real clamd, whose only signature matches a harmless marker."""

from contextlib import ExitStack

import pytest

from inbox.scanning import private
from synedre.servers.process import Process

MARKER = b"SYNEDRE-HARMLESS-TEST-MARKER-0123456789"
SIGNATURE = "Synedre.Test.Marker"


@pytest.fixture(scope="session")
def signatures(tmp_path_factory):
    if not private.executable():
        pytest.skip("ClamAV is not installed.")
    folder = tmp_path_factory.mktemp("signatures")
    (folder / "marker.ndb").write_text(f"{SIGNATURE}:0:*:{MARKER.hex()}\n")
    return folder


@pytest.fixture
def start_clamd(home, signatures):
    """`start_clamd()` runs the home's private clamd. `start_clamd(socket, settings)` runs any other."""
    with ExitStack() as running:

        def start(socket=None, settings=private.SAFE_SETTINGS):
            socket = socket or private.socket_path(home)
            process = Process(home, private.clamd_program(home, socket, signatures, settings))
            process.start()
            running.callback(socket.unlink, missing_ok=True)
            running.callback(process.kill)
            return process

        yield start


@pytest.fixture
def clamd(start_clamd):
    """The private clamd, which commands, workers and the web server all find by themselves."""
    return start_clamd()
