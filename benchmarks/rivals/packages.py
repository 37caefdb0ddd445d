"""Installs the peers that run on Node, outside the checkout."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from benchmarks.measure import run
from synedre.servers import conda

RELEASES = {"paperclipai": "2026.916.1", "task-master-ai": "0.43.1", "backlog.md": "1.52.0"}

# No peer reports home or looks for an update.
QUIET = {
    "DO_NOT_TRACK": "1",
    "PAPERCLIP_TELEMETRY_DISABLED": "1",
    "PAPERCLIP_UPDATE_CHECK": "0",
    "PAPERCLIP_ANNOUNCEMENTS_ENABLED": "false",
    "TASKMASTER_SKIP_AUTO_UPDATE": "1",
}


@dataclass(frozen=True)
class Packages:
    folder: Path
    node: Path

    @classmethod
    def install(cls, folder: Path) -> "Packages":
        """Install into `folder` whatever is not there yet. Paperclip needs Node 24."""
        packages = cls(folder, conda.fetch("nodejs", "24") / "node")
        for name, release in RELEASES.items():
            if not packages.modules(name).exists():
                (folder / name).mkdir(parents=True, exist_ok=True)
                npm = shutil.which("npm", path=packages.path)
                command = [npm, "install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefix", folder / name]
                run([*command, f"{name}@{release}"], env=os.environ | {"PATH": packages.path})
        return packages

    @property
    def path(self) -> str:
        return os.pathsep.join([str(self.node.parent), os.environ["PATH"]])

    def modules(self, name: str) -> Path:
        return self.folder / name / "node_modules"

    def environment(self, home: Path) -> dict[str, str]:
        return {"PATH": self.path, "HOME": str(home), **QUIET}
