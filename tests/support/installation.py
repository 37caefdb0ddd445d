"""An installation like a user's, made offline: this Python, this source, and only what requirements.txt brings."""

import os
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement

CHECKOUT = Path(__file__).parents[2]


def install(folder):
    """Fill `folder`, and return its Python and the variables to run it with. Any account can use them."""
    prefix = base = Path(sys.base_prefix).resolve()
    env = {"PYTHONPATH": ""}
    if os.geteuid() == 0 and not all(part.stat().st_mode & 0o001 for part in (base, *base.parents)):
        # A Python under /root is copied out, since that folder's permissions are not ours to change.
        prefix = _copy_tree(base, folder / "python", ignore=shutil.ignore_patterns("site-packages", "test", "*.a"))
        env["LD_LIBRARY_PATH"] = str(prefix / "lib")
    python = prefix / Path(sys._base_executable).resolve().relative_to(base)
    subprocess.run([python, "-m", "venv", "--without-pip", folder / "venv"], env=os.environ | env, check=True)

    (libraries,) = folder.glob("venv/lib/*/site-packages")
    lines = (line.partition("#")[0].strip() for line in (CHECKOUT / "requirements.txt").read_text().splitlines())
    names = set()
    for distribution in _needed([Requirement(line) for line in lines if line]):
        names |= {(distribution.locate_file(""), file.parts[0]) for file in distribution.files}
    names |= {(CHECKOUT, package) for package in ("synedre", "continuity", "chantiers", "inbox", "templates")}
    for parent, name in names:
        if name not in {"..", "__pycache__"}:
            (_copy_tree if (parent / name).is_dir() else _link_or_copy)(parent / name, libraries / name)
    return folder / "venv/bin/python", env


def _needed(pending):
    seen = set()
    while pending:
        requirement = pending.pop()
        distribution = metadata.distribution(requirement.name)
        for extra in {"", *requirement.extras}:
            if (distribution.name, extra) not in seen:
                seen.add((distribution.name, extra))
                yield distribution
                further = map(Requirement, distribution.requires or ())
                pending += [each for each in further if not each.marker or each.marker.evaluate({"extra": extra})]


def _copy_tree(source, target, **options):
    return shutil.copytree(source, target, copy_function=_link_or_copy, ignore_dangling_symlinks=True, **options)


def _link_or_copy(source, target):
    try:
        os.link(os.path.realpath(source), target)
    except OSError:
        shutil.copy2(source, target)
