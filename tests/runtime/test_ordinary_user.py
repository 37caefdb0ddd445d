"""The ledger without root. Run by root, this test becomes `nobody`."""

import json
import os
import pwd
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path
from types import SimpleNamespace

import pytest

from synedre.environment import isolated_environment
from synedre.home import Home

CHECKOUT = Path(__file__).parents[2]
UNNEEDED = shutil.ignore_patterns("site-packages", "test", "playwright", "mypy*", "*-stubs", "*.a", "locale")


def link_or_copy(source, target):
    try:
        os.link(os.path.realpath(source), target)
    except OSError:
        shutil.copy2(source, target)


def reachable(folder, copy):
    """Return `folder`, or a copy if it is somewhere like /root, whose permissions are not ours to change."""
    folder = Path(folder).resolve()
    if all(part.stat().st_mode & 0o001 for part in (folder, *folder.parents)):
        return folder
    return shutil.copytree(folder, copy, ignore=UNNEEDED, copy_function=link_or_copy, ignore_dangling_symlinks=True)


def python_for_everyone(folder):
    """Return this Python, and the variables that give it the same libraries and source."""
    prefix = reachable(sys.base_prefix, folder / "python")
    python = prefix / Path(sys._base_executable).resolve().relative_to(Path(sys.base_prefix).resolve())
    for package in ("synedre", "continuity", "chantiers", "inbox", "templates"):
        shutil.copytree(CHECKOUT / package, folder / "source" / package, copy_function=link_or_copy)
    libraries = reachable(sysconfig.get_path("purelib"), folder / "libraries")
    return python, {"PYTHONPATH": f"{folder / 'source'}:{libraries}", "LD_LIBRARY_PATH": str(prefix / "lib")}


@pytest.fixture
def user():
    with tempfile.TemporaryDirectory(dir="/tmp") as name:
        folder = Path(name)
        (folder / "home").mkdir(mode=0o700)
        home = Home(folder / "home" / "ledger")
        python, env, options, uid = sys.executable, {"PYTHONPATH": str(CHECKOUT)}, {"cwd": folder}, os.geteuid()
        if uid == 0:
            nobody = pwd.getpwnam("nobody")
            uid = nobody.pw_uid
            folder.chmod(0o755)
            os.chown(folder / "home", uid, nobody.pw_gid)
            python, env = python_for_everyone(folder)
            env |= {"HOME": str(folder / "home"), "XDG_CACHE_HOME": "", "TMPDIR": ""}
            options |= {"user": uid, "group": nobody.pw_gid, "extra_groups": []}
        yield SimpleNamespace(uid=uid, home=home, command=[python, "-m", "synedre"], env=env, options=options)


def test_an_ordinary_user_runs_the_ledger_under_their_own_account(user, up):
    ledger = up("--no-beat", home=user.home, env=user.env, command=user.command, **user.options)
    created = subprocess.run(
        [*user.command, "chantier", "create-with-skeleton", "--json"],
        input=(CHECKOUT / "docs/examples/spring-sale.json").read_bytes(),
        env=isolated_environment(user.home.path) | user.env,
        stdout=subprocess.PIPE,
        check=True,
        **user.options,
    )
    assert json.loads(created.stdout)["id_taches"] == [1, 2]
    assert user.uid != 0
    assert ledger.stop() == 0
    assert {path.lstat().st_uid for path in user.home.path.rglob("*")} == {user.uid}
