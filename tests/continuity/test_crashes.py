"""SIGKILL before and after every call to the store and to the bus."""

import itertools
import signal
import subprocess
import sys
from pathlib import Path

from continuity import services
from synedre import db
from synedre.servers.launcher import child_environment
from tests.continuity.support import finish, intend, valid_receipt, wakes


def test_a_process_killed_at_any_boundary_is_retried_to_one_wake_and_a_valid_receipt(
    store, store_file, handovers, home
):
    command = [sys.executable, "-m", "tests.continuity.dying", *filter(None, [store_file])]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    with subprocess.Popen(command, cwd=Path(__file__).parents[2], env=child_environment(home), **pipes) as parent:
        for boundary in itertools.count():
            # Each run is the bus's first use, so the creation of its identity record is cut short too.
            services.bus().client.flushall()
            if store_file:
                store.connection.executescript("DELETE FROM bus")
            else:
                db.execute("DELETE FROM continuity_busrecord")
            parent.stdin.write(f"{boundary}\n")
            exit_code = int(parent.stdout.readline())

            document = valid_receipt(finish(handovers, intend(handovers, str(boundary)).id))
            assert [position for position, _ in wakes()] == [document["bus"]["deliveredAt"]]
            assert len(document["steps"]) == 7
            if exit_code != -signal.SIGKILL:
                break
    assert exit_code == 0
    assert boundary >= 2 * (7 + 4), "seven commits and four calls to the bus, each with two sides"
