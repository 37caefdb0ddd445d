"""Server programs from conda-forge, for a machine that has none installed."""

import asyncio
import fcntl
import os
import sys
from pathlib import Path

from synedre.servers.program import server_error


def programs_folder() -> Path:
    """Return the folder that all of a user's homes share. Root's is one that PostgreSQL's account can read."""
    if os.geteuid() == 0:
        return Path("/var/cache/synedre")
    return Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "synedre").expanduser()


def fetch(package: str, version: str) -> Path:
    """Return the `bin` folder of a major version of a package, installing it the first time."""
    prefix = programs_folder() / f"{package}-{version}"
    complete = prefix / ".complete"
    if not complete.exists():
        umask = os.umask(0o022)
        try:
            prefix.mkdir(parents=True, exist_ok=True)
            with prefix.with_suffix(".lock").open("w") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)
                if not complete.exists():
                    sys.stderr.write(f"Getting {package} {version} from conda-forge into {prefix} ...\n")
                    asyncio.run(_install(f"{package} {version}.*", prefix))
                    complete.touch()
        except Exception as error:  # py-rattler's errors have no common base
            raise server_error(
                f"Can't get {package} {version} from conda-forge: {error}\n"
                "Install it yourself, or name a running server in DATABASE_URL or REDIS_URL."
            ) from error
        finally:
            os.umask(umask)
    return prefix / "bin"


async def _install(spec: str, prefix: Path) -> None:
    import rattler

    downloads = programs_folder() / "downloads"
    records = await rattler.solve(
        ["conda-forge"],
        [spec],
        gateway=rattler.Gateway(cache_dir=downloads, show_progress=True),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    megabytes = sum(record.size or 0 for record in records) / 1e6
    sys.stderr.write(f"Downloading {len(records)} packages, {megabytes:.0f} MB ...\n")
    await rattler.install(records, target_prefix=prefix, cache_dir=downloads, show_progress=True)
