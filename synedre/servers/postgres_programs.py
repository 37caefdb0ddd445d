"""Find PostgreSQL's programs: those installed if they fit, else conda-forge's."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from synedre.servers import conda

OLDEST_MAJOR = 15
FETCHED_MAJOR = 18

# Debian, Red Hat, Homebrew and Postgres.app keep versions side by side, off the PATH.
_USUAL_FOLDERS = (
    "usr/lib/postgresql/*/bin",
    "usr/pgsql-*/bin",
    "opt/homebrew/opt/postgresql*/bin",
    "usr/local/opt/postgresql*/bin",
    "Applications/Postgres.app/Contents/Versions/*/bin",
)


def find(program: str, major: int | None = None) -> Path:
    """Return `program` of the given major version, or of the newest supported one."""
    found = installed(program)
    major = major or max((version for version in found if version >= OLDEST_MAJOR), default=FETCHED_MAJOR)
    return found.get(major) or conda.fetch("postgresql", str(major)) / program


def installed(program: str) -> dict[int, Path]:
    """Return the installed copies of `program`, by major version."""
    candidates = [path for folder in _USUAL_FOLDERS for path in Path("/").glob(f"{folder}/{program}")]
    if on_path := shutil.which(program):
        candidates.append(Path(on_path))
    usable = filter(_is_usable, dict.fromkeys(path.resolve() for path in candidates))
    return {major: path for path in usable if (major := _major_version(path))}


def _is_usable(path: Path) -> bool:
    # Under root the server runs as another account, which must be able to reach it.
    return os.geteuid() != 0 or all(part.stat().st_mode & 0o001 for part in (path, *path.parents))


def _major_version(path: Path) -> int | None:
    answer = subprocess.run([path, "--version"], capture_output=True, text=True, check=False)
    match = re.search(r"\(PostgreSQL\) (\d+)", answer.stdout)
    return int(match[1]) if match else None
